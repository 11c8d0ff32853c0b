import { DAY_SECONDS } from "../../../core/time.ts";
import type { Flag, LetterGrade } from "../../../protocol/report.ts";
import type { CheckName, SpenderKind } from "../../../protocol/report-checks.ts";

/** Changes with any figure in this file, and with any wording in a report, which is hashed too. */
export const METHOD_VERSION = "tr-1.0";

export const WINDOW = { days: 90, maxTransactions: 500, minTransactions: 5 } as const;
export const WINDOW_SECONDS = WINDOW.days * DAY_SECONDS;

export const SAMPLE_SIZE = 12;

export const WEIGHTS: Record<CheckName, number> = {
  reliability: 25,
  gas: 10,
  swaps: 20,
  approvals: 20,
  counterparties: 15,
  consistency: 10,
};

/** A `…Penalty` on a share is what a share of 1 would cost. */
export const RELIABILITY = { failedSharePenalty: 250 } as const;

export const GAS = {
  failedFeeSharePenalty: 200,
  fullScoreRatioBps: 15_000,
  zeroScoreRatioBps: 100_000,
} as const;

export const SWAPS = {
  minReplayed: 3,
  fullScoreLossBps: 5,
  zeroScoreLossBps: 200,
  feeTiers: [100, 500, 3000, 10_000],
  quoteGas: 5_000_000,
  /** In one transaction. Real routes have a few; a hostile contract can log hundreds. */
  maxHopsSearched: 16,
} as const;

export const APPROVAL_PENALTIES: Record<SpenderKind, { unlimited: number; limited: number }> = {
  listed: { unlimited: 60, limited: 60 },
  eoa: { unlimited: 40, limited: 15 },
  "unverified-contract": { unlimited: 20, limited: 8 },
  "verified-contract": { unlimited: 2, limited: 0 },
};

export const COUNTERPARTIES = { fundedPenalty: 50, otherPenalty: 25 } as const;

export const CONSISTENCY = {
  minTransactions: 12,
  minRecent: 4,
  recentShareDivisor: 4,
  noveltyToPenalty: 25,
  noveltySelectorPenalty: 25,
  rhythmPenalty: 15,
  dormantWakePenalty: 15,
  sweepPenalty: 20,
  /** A fourfold change either way is |log₂| ≥ 2. */
  rhythmFactor: 4,
  minGapSeconds: 1,
  dormantDays: 14,
  sweepShareBps: 8000,
  shiftNoveltyToBps: 8000,
  shiftNoveltySelectorBps: 6000,
} as const;

/** The highest score that a report with each flag can have. */
export const CAPS: Partial<Record<Flag, number>> = {
  "flagged-counterparty": 60,
  "funds-sent-to-flagged-address": 40,
  "sudden-pattern-shift": 60,
};

/** The lowest score of each grade. */
export const GRADE_FLOORS: Record<LetterGrade, number> = { A: 90, B: 80, C: 65, D: 50, F: 0 };

export const THIN_EVIDENCE_BELOW = 70;

/**
 * Bounds the findings of checks where a wallet can cause any number. Scores still count them all.
 */
export const EVIDENCE = { maxFindings: 200, maxTxHashes: 1000 } as const;

export const LIMITS = [
  "Only transactions that the wallet sent are read. Signatures, and what others did in its name, are not.",
  `The window is ${WINDOW.days} days, cut to the newest ${WINDOW.maxTransactions} transactions. Gas prices, replays and sandwiches rest on samples of ${SAMPLE_SIZE}.`,
  "Only single swaps on Uniswap V3 are replayed, and only against that pair's Uniswap V3 pools.",
  "Open address lists lag, err and mostly predate Base, so finding no match proves little.",
  "Cheap transactions can pad a record, or push older ones out of the window.",
  "Approvals granted before the window may still be live.",
  "The wallet that an agent registered may not be the one that it acts with.",
  "Good conduct is not competence, and this report is not a certificate.",
] as const;
