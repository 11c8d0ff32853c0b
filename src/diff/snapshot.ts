import * as z from "zod";
import { ascending } from "../core/integer-math.ts";
import type { History } from "../history/action.ts";
import type { SentTransaction } from "../history/sent-transaction.ts";
import type { Address } from "../protocol/address.ts";
import { approvalScopeSchema, gasBandSchema, trendSchema } from "../protocol/diff.ts";
import { addressSchema, countSchema } from "../protocol/scalars.ts";
import {
  LOW_GAS_UP_TO,
  MEDIUM_GAS_UP_TO,
  MIN_TRANSACTIONS,
  SNAPSHOT_VERSION,
  STEADY_WITHIN_PERCENT,
  WINDOW_SECONDS,
} from "./method.ts";

/** The stored form. Its block and time are never shown. */
export const snapshotSchema = z.object({
  version: z.literal(SNAPSHOT_VERSION),
  blockNumber: countSchema,
  endSeconds: countSchema,
  spanSeconds: z.int().positive(),
  isContract: z.boolean(),
  transactions: countSchema,
  trend: trendSchema,
  gasUse: gasBandSchema,
  /** Most called first. */
  contracts: z.array(addressSchema),
  /** The last one seen for each token and spender, newest first. */
  approvals: z.array(
    z.object({ token: addressSchema, spender: addressSchema, scope: approvalScopeSchema }),
  ),
});
export type Snapshot = z.infer<typeof snapshotSchema>;
export type Approval = Snapshot["approvals"][number];

/** `hasCode` answers for each address that the transactions went to. */
export function takeSnapshot(
  history: History<SentTransaction>,
  hasCode: ReadonlyMap<Address, boolean>,
): Snapshot {
  const { actions: transactions, from, to } = history;
  // A cut window covers only the time since its oldest transaction, which may be no time at all.
  const spanSeconds = history.isCut ? Math.max(1, to.timestamp - from.timestamp) : WINDOW_SECONDS;
  return {
    version: SNAPSHOT_VERSION,
    blockNumber: to.number,
    endSeconds: to.timestamp,
    spanSeconds,
    isContract: history.account === "contract",
    transactions: transactions.length,
    trend: trendOf(transactions, to.timestamp - spanSeconds / 2),
    gasUse: gasBandOf(transactions),
    contracts: mostCalledFirst(recipientsOf(transactions).filter((each) => hasCode.get(each))),
    approvals: lastApprovals(transactions),
  };
}

/** Enough to be a baseline, or to be compared with one. */
export function hasEnoughActivity(snapshot: Snapshot): boolean {
  return snapshot.transactions >= MIN_TRANSACTIONS;
}

/** One entry for each transaction that has a recipient. */
export function recipientsOf(transactions: readonly SentTransaction[]): Address[] {
  return transactions.flatMap((transaction) => transaction.to ?? []);
}

export function pairOf({ token, spender }: Approval): string {
  return `${token}:${spender}`;
}

function trendOf(transactions: readonly SentTransaction[], middleSeconds: number) {
  const later = transactions.filter(({ timestamp }) => timestamp > middleSeconds).length;
  const earlier = transactions.length - later;
  if (100 * Math.abs(later - earlier) <= STEADY_WITHIN_PERCENT * earlier) return "steady";
  return later > earlier ? "rising" : "falling";
}

function gasBandOf(transactions: readonly SentTransaction[]) {
  const used = transactions.map((transaction) => transaction.gasUsed).sort(ascending);
  const lower = used[Math.floor((used.length - 1) / 2)] ?? 0;
  const upper = used[Math.floor(used.length / 2)] ?? 0;
  const median = (lower + upper) / 2;
  if (median <= LOW_GAS_UP_TO) return "low";
  return median <= MEDIUM_GAS_UP_TO ? "medium" : "high";
}

function mostCalledFirst(called: readonly Address[]): Address[] {
  return [...Map.groupBy(called, (address) => address)]
    .sort(([a, callsToA], [b, callsToB]) => callsToB.length - callsToA.length || ascending(a, b))
    .map(([address]) => address);
}

function lastApprovals(transactions: readonly SentTransaction[]): Approval[] {
  const newestFirst = transactions.flatMap((transaction) => transaction.events).reverse();
  const byPair = new Map<string, Approval>();
  for (const event of newestFirst) {
    if (event.kind !== "approval" || byPair.has(pairOf(event))) continue;
    byPair.set(pairOf(event), { token: event.token, spender: event.spender, scope: event.scope });
  }
  return [...byPair.values()];
}
