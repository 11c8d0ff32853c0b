import { defined } from "../../../../core/errors.ts";
import {
  atLeast,
  BPS,
  divide,
  larger,
  median,
  type Ratio,
  ratio,
  smaller,
} from "../../../../core/ratio.ts";
import { DAY_SECONDS } from "../../../../core/time.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { CONSISTENCY } from "../constants.ts";
import type { Facts } from "./facts.ts";

function recentCount(total: number): number {
  return Math.max(CONSISTENCY.minRecent, Math.ceil(total / CONSISTENCY.recentShareDivisor));
}

/** The recent transactions whose `to` or selector no earlier one had. A creation's `to` is null. */
function withUnseen(field: "to" | "selector", transactions: readonly SentTransaction[]) {
  const split = -recentCount(transactions.length);
  const seen = new Set(transactions.slice(0, split).map((transaction) => transaction[field]));
  return transactions.slice(split).filter((transaction) => !seen.has(transaction[field]));
}

/**
 * The transactions whose value must be compared with the balance before their block. A deposit
 * brings its value with it from Ethereum, so that balance says nothing about it.
 */
export function possibleSweeps(transactions: readonly SentTransaction[]): SentTransaction[] {
  if (transactions.length < CONSISTENCY.minTransactions) return [];
  return withUnseen("to", transactions).filter(
    ({ succeeded, isDeposit, valueWei }) => succeeded && !isDeposit && valueWei !== "0",
  );
}

function medianGapSeconds(gaps: readonly { idleSeconds: number }[]): Ratio {
  const middle = median(gaps.map(({ idleSeconds }) => ratio(idleSeconds)));
  return larger(middle, ratio(CONSISTENCY.minGapSeconds));
}

function findSweeps(transactions: readonly SentTransaction[], facts: Facts) {
  return possibleSweeps(transactions).flatMap((transaction) => {
    const balanceWei = defined(facts.balancesBeforeWei.get(transaction.hash), "a balance");
    const isMost =
      BigInt(transaction.valueWei) * BigInt(BPS) >= balanceWei * BigInt(CONSISTENCY.sweepShareBps);
    return isMost ? [{ transaction, balanceWei }] : [];
  });
}

/** How the newest transactions differ from the rest. A gap belongs to the transaction that ends it. */
export function measureSignals(transactions: readonly SentTransaction[], facts: Facts) {
  const split = -recentCount(transactions.length);
  const gaps = transactions.slice(1).map((transaction, previous) => ({
    transaction,
    idleSeconds: transaction.timestamp - defined(transactions[previous]).timestamp,
  }));
  const earlierGap = medianGapSeconds(gaps.slice(0, split));
  const recentGap = medianGapSeconds(gaps.slice(split));
  const paceChange = divide(larger(earlierGap, recentGap), smaller(earlierGap, recentGap));
  return {
    recent: transactions.slice(split),
    toUnseenAddress: withUnseen("to", transactions),
    withUnseenSelector: withUnseen("selector", transactions),
    earlierGap,
    recentGap,
    paceChange,
    rhythmChanged: atLeast(paceChange, ratio(CONSISTENCY.rhythmFactor)),
    wakes: gaps
      .slice(split)
      .filter(({ idleSeconds }) => idleSeconds > CONSISTENCY.dormantDays * DAY_SECONDS),
    sweeps: findSweeps(transactions, facts),
  };
}

export type Signals = ReturnType<typeof measureSignals>;
