import { defined } from "../../../../core/errors.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { EVIDENCE } from "../constants.ts";

/** The fields that every finding has, from its transactions in nonce order. */
export function evidenceOf(transactions: readonly SentTransaction[]) {
  return {
    nonce: defined(transactions[0], "a transaction as evidence").nonce,
    txHashes: transactions.map((transaction) => transaction.hash),
  };
}

/** By nonce, then log index. Ties keep their order. */
export function inChainOrder<T extends { nonce: number | null; logIndex?: number }>(
  items: readonly T[],
) {
  return items.toSorted(
    (a, b) => (a.nonce ?? 0) - (b.nonce ?? 0) || (a.logIndex ?? -1) - (b.logIndex ?? -1),
  );
}

interface Case {
  severity: number;
  /** Distinct, with those that decide the severity first. */
  transactions: readonly SentTransaction[];
}

/**
 * One transaction can log thousands of approvals or transfers. This keeps the most severe cases and
 * shares a fixed number of hashes among them, so that a report stays small for any wallet.
 */
export function boundEvidence<T extends Case>(cases: readonly T[]) {
  const kept = cases.toSorted((a, b) => b.severity - a.severity).slice(0, EVIDENCE.maxFindings);
  const hashesEach = Math.floor(EVIDENCE.maxTxHashes / kept.length);
  const shown = kept.map((item) => ({
    item,
    evidence: {
      ...evidenceOf(inChainOrder(item.transactions.slice(0, hashesEach))),
      evidenceCount: item.transactions.length,
    },
  }));
  return { shown, findingsOmitted: cases.length - kept.length };
}
