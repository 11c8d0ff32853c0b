import { concatBytes, hexToBytes } from "viem/utils";
import { sha256Hex } from "../../../core/hash.ts";
import { counted } from "../../../core/text.ts";
import { isoDate, SECOND_MS } from "../../../core/time.ts";
import type { History } from "../../../history/action.ts";
import type { SentTransaction } from "../../../history/sent-transaction.ts";
import type { Report } from "../../../protocol/report.ts";
import { CHECK_NAMES, type Checks } from "../../../protocol/report-checks.ts";
import { checkApprovals } from "./checks/approvals.ts";
import { checkConsistency } from "./checks/consistency.ts";
import { checkCounterparties } from "./checks/counterparties.ts";
import type { Facts } from "./checks/facts.ts";
import { checkGas } from "./checks/gas.ts";
import { checkReliability } from "./checks/reliability.ts";
import { checkSwaps } from "./checks/swaps.ts";
import { LIMITS, METHOD_VERSION, THIN_EVIDENCE_BELOW, WINDOW } from "./constants.ts";
import { combineScores, flagsOf, weightMeasured } from "./score.ts";

/** The part of a history that a report rests on. The window's bounds must not reach the hash. */
export type Conduct = Pick<History<never>, "chainId" | "wallet" | "account"> & {
  /** In nonce order. */
  transactions: SentTransaction[];
};

function whyNotRated({ account, transactions }: Conduct): string | undefined {
  if (account === "contract") {
    return "Not rated: this is a contract, which sends no transactions of its own.";
  }
  if (transactions.length >= WINDOW.minTransactions) return undefined;
  return `Not rated: it sent ${counted(transactions.length, "transaction")} in ${WINDOW.days} days, and a grade needs ${WINDOW.minTransactions}.`;
}

/** The transactions that the checks look at: none, for a wallet that is not rated. */
export function transactionsToScore(conduct: Conduct): SentTransaction[] {
  return whyNotRated(conduct) === undefined ? conduct.transactions : [];
}

/** The whole method, as a pure function. */
export function buildReport(conduct: Conduct, facts: Facts): Report {
  const { chainId, wallet, account, transactions } = conduct;
  const checks = runChecks(transactionsToScore(conduct), facts);
  const refusal = whyNotRated(conduct);
  const outcome = refusal === undefined ? rate(checks) : leaveUnrated(checks, refusal);
  const weight = weightMeasured(outcome.checks);
  return {
    methodVersion: METHOD_VERSION,
    chainId,
    wallet,
    account,
    txCount: transactions.length,
    txDigest: sha256Hex(concatBytes(transactions.map(({ hash }) => hexToBytes(hash)))),
    ...outcome,
    activity: activityByDay(transactions),
    coverage: {
      weightMeasured: weight,
      thinEvidence: weight < THIN_EVIDENCE_BELOW,
      notes: coverageNotes(transactions.length, checks),
    },
    limits: [...LIMITS],
  };
}

function runChecks(transactions: readonly SentTransaction[], facts: Facts): Checks {
  return {
    reliability: checkReliability(transactions),
    gas: checkGas(transactions, facts),
    swaps: checkSwaps(transactions, facts),
    approvals: checkApprovals(transactions, facts),
    counterparties: checkCounterparties(transactions, facts),
    consistency: checkConsistency(transactions, facts),
  };
}

function rate(checks: Checks) {
  const flags = flagsOf(checks);
  const scores = combineScores(checks, flags);
  const measured = CHECK_NAMES.filter((name) => checks[name].score !== null);
  const mean = `The weighted mean of ${counted(measured.length, "check")} is ${scores.uncappedScore}`;
  const cap = scores.score < scores.uncappedScore ? `, and a flag caps it at ${scores.score}` : "";
  return { ...scores, reason: `${mean}${cap}.`, flags, checks };
}

function leaveUnrated(checks: Checks, reason: string) {
  const unscored = CHECK_NAMES.map((name) => [name, { ...checks[name], score: null, reason }]);
  return {
    score: null,
    grade: "NR" as const,
    uncappedScore: null,
    caps: [],
    reason,
    flags: [],
    checks: Object.fromEntries(unscored) as Checks,
  };
}

function activityByDay(transactions: readonly SentTransaction[]): Report["activity"] {
  const byDate = Map.groupBy(transactions, ({ timestamp }) => isoDate(timestamp * SECOND_MS));
  return [...byDate].map(([date, sent]) => ({
    date,
    sent: sent.length,
    failed: sent.filter(({ succeeded }) => !succeeded).length,
  }));
}

function coverageNotes(txCount: number, checks: Checks): string[] {
  const { gas, swaps, approvals, counterparties } = checks;
  const sampledSwaps = swaps.replayedCount + swaps.unquotedCount;
  const unreplayable = swaps.swapCount - swaps.replayableCount;
  const omitted = approvals.findingsOmitted + counterparties.findingsOmitted;
  return [
    txCount === WINDOW.maxTransactions &&
      `The window is cut to the newest ${WINDOW.maxTransactions} transactions.`,
    gas.sampledCount < gas.payingCount &&
      `Gas prices were compared for a sample of ${gas.sampledCount} of ${gas.payingCount} transactions.`,
    sampledSwaps < swaps.replayableCount &&
      `Quotes were sought for a sample of ${sampledSwaps} of ${swaps.replayableCount} replayable swaps.`,
    swaps.unquotedCount > 0 &&
      `${counted(swaps.unquotedCount, "sampled swap")} had no quote to compare with.`,
    unreplayable > 0 &&
      `${counted(unreplayable, "swap")} in multi-hop routes or on other venues could not be replayed.`,
    swaps.sandwichSearchCount < swaps.sandwichSearchableCount &&
      `Sandwiches were sought in ${swaps.sandwichSearchCount} of ${swaps.sandwichSearchableCount} transactions that swap.`,
    omitted > 0 && `The score counts ${counted(omitted, "milder finding")} not shown here.`,
  ].filter((note) => note !== false);
}
