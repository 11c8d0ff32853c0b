import { hashJson } from "../core/hash.ts";
import { sumBigInts } from "../core/integer-math.ts";
import { isoTime, SECOND_MS } from "../core/time.ts";
import type { HistoryCache } from "../history/cache.ts";
import { type HistorySources, readHistory } from "../history/read-history.ts";
import type { History, SentTransaction } from "../history/types.ts";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { Progress } from "../protocol/jobs.ts";
import type { Envelope, ListVersion, Report } from "../protocol/report.ts";
import { FactStore } from "../rpc/fact-store.ts";
import type { BlockRef, ChainReader } from "../rpc/reader.ts";
import type { Grading } from "./grading.ts";
import { buildReport, transactionsToScore } from "./methods/tr-1.0/build-report.ts";
import { counterpartiesOf } from "./methods/tr-1.0/checks/counterparties.ts";
import { WINDOW, WINDOW_SECONDS } from "./methods/tr-1.0/constants.ts";
import { gatherFacts } from "./methods/tr-1.0/facts/gather-facts.ts";
import type { AddressLists, FactCache } from "./ports.ts";
import type { ContractSources } from "./sources/contracts.ts";

export interface GradingSources extends ContractSources {
  reader: ChainReader;
  historyCache: HistoryCache;
  hints?: HistorySources["hints"];
  factCache: FactCache;
  lists: AddressLists;
  network: Envelope["network"];
  onProgress?(progress: Progress): void;
}

export interface GradingTarget {
  chainId: ChainId;
  wallet: Address;
  pinned: BlockRef;
}

/**
 * Grades a wallet as of a block, for the CLI, the verifier and the Worker alike. It gives a whole
 * report or throws. What it has read stays in the caches, so calling it again resumes the work.
 */
export async function gradeWallet(
  sources: GradingSources,
  target: GradingTarget,
): Promise<Grading> {
  const { reader, historyCache, hints, onProgress } = sources;
  // First, so that a list that never loaded stops the work before any call is paid for.
  const lists = await sources.lists.versions();
  const history = await readHistory(
    { reader, cache: historyCache, hints, onProgress },
    { ...target, windowSeconds: WINDOW_SECONDS, maxTransactions: WINDOW.maxTransactions },
  );
  const facts = await gatherThroughCache(sources, history);
  const report = buildReport(history, { ...facts, hasLists: lists.length > 0 });

  const [oldest] = history.transactions;
  const unverified = [...facts.spenderKinds].filter(([, kind]) => kind === "unverified-contract");
  return {
    envelope: envelop(sources, report, history, lists),
    nonce: history.nonce,
    touched: counterpartiesOf(transactionsToScore(history)),
    unverified: unverified.map(([address]) => address),
    expiresAtSeconds: oldest ? oldest.timestamp + WINDOW_SECONDS + 1 : null,
  };
}

async function gatherThroughCache(sources: GradingSources, history: History) {
  const { reader, factCache, onProgress = () => {} } = sources;
  const saved = await factCache.get(history.chainId, history.wallet);
  const store = new FactStore(reader, saved, onProgress);
  try {
    const facts = await gatherFacts(sources, store, history);
    store.forgetUnused();
    return facts;
  } finally {
    const json = store.serialize();
    if (json && json !== saved) await factCache.put(history.chainId, history.wallet, json);
  }
}

function envelop(
  { runtime, reader, network }: GradingSources,
  report: Report,
  { from, to, transactions }: History,
  lists: ListVersion[],
): Envelope {
  const now = isoTime(runtime.now());
  return {
    reportHash: hashJson(report),
    generatedAt: now,
    window: {
      fromBlock: from.number,
      toBlock: to.number,
      toBlockHash: to.hash,
      fromTime: isoTime(from.timestamp * SECOND_MS),
      toTime: isoTime(to.timestamp * SECOND_MS),
    },
    report,
    checkedAt: now,
    checkedThroughBlock: to.number,
    stale: false,
    network,
    lists,
    l1Fees: totalL1Fees(transactions),
    rpcCost: reader.cost(),
  };
}

function totalL1Fees(transactions: readonly SentTransaction[]): Envelope["l1Fees"] {
  const fees = transactions.flatMap(({ l1FeeWei }) => (l1FeeWei === null ? [] : BigInt(l1FeeWei)));
  return fees.length === 0 ? null : { totalWei: String(sumBigInts(fees)), txCount: fees.length };
}
