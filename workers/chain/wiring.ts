import type { OpenReader } from "../../src/chain/rpc/reader.ts";
import type { Runtime } from "../../src/core/runtime.ts";
import type { Env } from "../env.ts";
import type { Feature } from "../feature.ts";
import type { Settings } from "../settings.ts";

export const chainFeature: Feature = {};

export function createReaderOpener(_env: Env, _runtime: Runtime, _settings: Settings): OpenReader {
  return () => {
    throw new Error("No reader is wired");
  };
}
