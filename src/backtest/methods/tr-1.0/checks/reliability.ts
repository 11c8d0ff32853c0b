import { asPercent, pointsAfter, ratio, round, times, toBps } from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Checks } from "../../../../protocol/report-checks.ts";
import { RELIABILITY } from "../constants.ts";
import { evidenceOf } from "./evidence.ts";

export function checkReliability(transactions: readonly SentTransaction[]): Checks["reliability"] {
  if (transactions.length === 0) {
    const reason = "It sent no transactions.";
    return { score: null, reason, failedCount: 0, failedShareBps: null, findings: [] };
  }
  const failed = transactions.filter((transaction) => !transaction.succeeded);
  const share = ratio(failed.length, transactions.length);
  const all = counted(transactions.length, "transaction");
  return {
    score: round(pointsAfter(times(share, RELIABILITY.failedSharePenalty))),
    reason:
      failed.length === 0
        ? `All ${all} succeeded.`
        : `${failed.length} of ${all} failed (${asPercent(share)}).`,
    failedCount: failed.length,
    failedShareBps: toBps(share),
    findings: failed.map((transaction) => ({
      kind: "failed-transaction",
      summary: "The transaction failed.",
      to: transaction.to,
      ...evidenceOf([transaction]),
    })),
  };
}
