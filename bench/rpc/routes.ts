import { gradeWallet } from "../../src/backtest/grade-wallet.ts";
import {
  createMemoryContractCache,
  createMemoryFactCache,
  createMemoryLists,
} from "../../src/backtest/memory-ports.ts";
import { buildReport } from "../../src/backtest/methods/tr-1.0/build-report.ts";
import { WINDOW, WINDOW_SECONDS } from "../../src/backtest/methods/tr-1.0/constants.ts";
import { gatherFacts } from "../../src/backtest/methods/tr-1.0/facts/gather-facts.ts";
import { type Hex, hashJson } from "../../src/core/hash.ts";
import { systemRuntime } from "../../src/core/runtime.ts";
import { createMemoryHistoryCache } from "../../src/history/cache.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { FactStore } from "../../src/rpc/fact-store.ts";
import type { ChainReader, RpcRequest } from "../../src/rpc/reader.ts";
import { blockHeader } from "../../src/rpc/requests.ts";
import { readByPlainBisection } from "./plain-bisection.ts";
import { WALLET } from "./scenario.ts";

export type Route = "baseline" | "trackrecord";

export function emptyCaches() {
  return {
    historyCache: createMemoryHistoryCache(),
    factCache: createMemoryFactCache(),
    contracts: createMemoryContractCache(),
  };
}

/** A whole grade of the bench's wallet. The routes differ only in how they find its history. */
export async function gradeBy(route: Route, chain: ChainReader, caches = emptyCaches()) {
  const counts = { probes: 0, rounds: 0 };
  const reader = watchRequests(chain, (requests) => {
    const probes = requests.filter(({ method }) => method === "eth_getTransactionCount").length;
    counts.probes += probes;
    if (probes > 0) counts.rounds += 1;
    return requests;
  });
  const pinned = await reader.read(blockHeader("finalized"));
  const target = { chainId: BASE, wallet: WALLET, pinned } as const;
  const sources = {
    ...caches,
    reader,
    lists: createMemoryLists([]),
    checkVerification: async () => true,
    runtime: systemRuntime,
    network: "local" as const,
  };

  async function gradePlainly(): Promise<Hex> {
    const window = { windowSeconds: WINDOW_SECONDS, maxTransactions: WINDOW.maxTransactions };
    const history = await readByPlainBisection(reader, { ...target, ...window });
    const facts = await gatherFacts(sources, new FactStore(reader, undefined, () => {}), history);
    return hashJson(buildReport(history, { ...facts, hasLists: false }));
  }
  const reportHash =
    route === "baseline"
      ? await gradePlainly()
      : (await gradeWallet(sources, target)).envelope.reportHash;
  return { ...counts, ...reader.cost(), reportHash };
}

type Watcher = <T>(requests: readonly RpcRequest<T>[]) => readonly RpcRequest<T>[];

/** Passes each round of requests through `watch` on its way to the reader. */
export function watchRequests(reader: ChainReader, watch: Watcher): ChainReader {
  return {
    ...reader,
    read: async <T>(request: RpcRequest<T>) => (await reader.readAll(watch([request])))[0] as T,
    readAll: (requests, onAnswer) => reader.readAll(watch(requests), onAnswer),
  };
}
