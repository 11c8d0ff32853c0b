import type { Runtime } from "../../core/runtime.ts";
import { EndpointBudget } from "./budget/endpoint-budget.ts";
import { endpointSchema } from "./endpoint.ts";
import { openPoolReader } from "./pool/open-reader.ts";
import type { ChainReader } from "./reader.ts";

export interface LocalReaderOptions {
  chainId: number;
  urls: readonly string[];
  runtime: Runtime;
  maxCalls?: number;
  maxMs?: number;
}

/** A reader with a budget of its own in memory, for the CLI and for tests. */
export function openLocalReader(options: LocalReaderOptions): ChainReader {
  const { chainId, urls, runtime, maxCalls, maxMs } = options;
  const endpoints = urls.map((url) => endpointSchema.parse(url));
  const budget = new EndpointBudget({ endpoints, runtime });
  const allowance = { lane: "people", maxCalls, maxMs } as const;
  return openPoolReader({ chainId, endpoints, budget, allowance, runtime });
}
