import { openReader } from "../../src/chain/rpc/local-reader.ts";
import type { OpenReader } from "../../src/chain/rpc/reader.ts";
import type { Runtime } from "../../src/core/runtime.ts";
import type { Env } from "../env.ts";
import type { Feature } from "../feature.ts";
import type { Settings } from "../settings.ts";
import { endpointsOf } from "./settings.ts";

export const chainFeature: Feature = {};

export function createReaderOpener(_env: Env, runtime: Runtime, settings: Settings): OpenReader {
  return (chainId) => openReader(chainId, endpointsOf(settings, chainId), runtime);
}
