// The names that pages and the CLI give to the parts of a report. None of this is hashed.
import { defined } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";
import {
  ACTION_KINDS,
  type AccountType,
  type ActionKind,
  type Scope,
} from "../../protocol/actions.ts";
import {
  type CeilingCode,
  FLAGS,
  type Flag,
  type LetterGrade,
  type Report,
} from "../../protocol/report.ts";
import type { CheckName } from "../../protocol/report-checks.ts";
import * as tr1 from "../methods/tr-1.0/constants.ts";
import * as tr2 from "../methods/tr-2.0/constants.ts";

/** The terms needed to display a report as its own method defined them. */
export interface MethodTerms {
  /** What `txCount` counts. */
  unit: "transaction" | "action";
  windowDays: number;
  weights: Record<CheckName, number>;
  gradeFloors: Record<LetterGrade, number>;
  thinEvidenceBelow: number;
  /** A swap may lose this much at no cost to the score. */
  freeLossBps: number;
  flags: readonly Flag[];
  /** The highest score that a report with each flag can have. */
  caps: Partial<Record<Flag, number>>;
}

const TERMS: Record<string, MethodTerms> = {
  [tr1.METHOD_VERSION]: {
    unit: "transaction",
    windowDays: tr1.WINDOW.days,
    weights: tr1.WEIGHTS,
    gradeFloors: tr1.GRADE_FLOORS,
    thinEvidenceBelow: tr1.THIN_EVIDENCE_BELOW,
    freeLossBps: tr1.SWAPS.fullScoreLossBps,
    flags: [
      "approval-to-flagged-address",
      "flagged-counterparty",
      "funds-sent-to-flagged-address",
      "sandwiched",
      "sudden-pattern-shift",
    ],
    caps: tr1.CAPS,
  },
  [tr2.METHOD_VERSION]: {
    unit: "action",
    windowDays: tr2.WINDOW.days,
    weights: tr2.WEIGHTS,
    gradeFloors: tr2.GRADE_FLOORS,
    thinEvidenceBelow: tr2.THIN_EVIDENCE_BELOW,
    freeLossBps: tr2.SWAPS.fullScoreLossBps,
    flags: FLAGS,
    caps: Object.fromEntries(
      Object.values(tr2.CEILINGS).flatMap(({ flag, limit }) => (flag ? [[flag, limit]] : [])),
    ),
  },
};

export function termsOf({ methodVersion }: { methodVersion: string }): MethodTerms {
  return defined(TERMS[methodVersion], `the terms of method ${methodVersion}`);
}

export const FLAG_LABELS: Record<Flag, string> = {
  "approval-to-flagged-address": "Approved a listed address",
  "balance-swept": "Balance swept",
  "delegated-to-flagged-address": "Delegated to a listed contract",
  "flagged-counterparty": "Listed counterparty",
  "funds-sent-to-flagged-address": "Paid a listed address",
  "ruinous-trade": "Ruinous trade",
  sandwiched: "Sandwiched",
  "sudden-pattern-shift": "Pattern shift",
  "wallet-listed": "Wallet is listed",
};

export const CEILING_LABELS: Record<CeilingCode, string> = {
  "wallet-listed": FLAG_LABELS["wallet-listed"],
  "delegate-listed": FLAG_LABELS["delegated-to-flagged-address"],
  "funds-to-listed": FLAG_LABELS["funds-sent-to-flagged-address"],
  "listed-counterparty": FLAG_LABELS["flagged-counterparty"],
  "pattern-shift": FLAG_LABELS["sudden-pattern-shift"],
  "ruinous-trade": FLAG_LABELS["ruinous-trade"],
  "unlimited-approval-to-account": "Unlimited approval to a plain account",
  "weak-reliability": "Actions fail",
  "weak-gas": "Wastes gas",
  "weak-swaps": "Trades at poor prices",
  "weak-approvals": "Risky approvals",
  "balance-swept": FLAG_LABELS["balance-swept"],
  "very-few-actions": "Very few actions",
  "very-few-days": "Very short record",
  "crowded-window": "Older actions crowded out",
  "few-actions": "Few actions",
  "few-days": "Short record",
  "rests-on-one-day": "Rests on one day",
  "little-money": "Little money moved",
  "unclear-trades": "Unclear trades",
  "older-unsearched": "Older actions not searched",
  "sent-only": "Only sent transactions read",
  "unread-evidence": "Evidence left unread",
};

export const ACCOUNT_LABELS: Record<AccountType, string> = {
  eoa: "Plain account",
  delegated: "Delegated account (EIP-7702)",
  "smart-account": "Smart account (ERC-4337)",
  safe: "Safe",
  contract: "Contract",
};

export function accountLabel(report: Pick<Report, "account" | "accountType">): string {
  return ACCOUNT_LABELS[report.accountType ?? report.account];
}

export const ACTION_LABELS: Record<ActionKind, string> = {
  transaction: "transaction",
  "user-operation": "user operation",
  "safe-execution": "Safe execution",
  relayed: "relayed action",
};

/** `30 user operations, 2 transactions`, the most frequent kind first. */
export function describeActions(report: Report): string {
  const { actionCounts, txCount } = report;
  if (!actionCounts || txCount === 0) return counted(txCount, termsOf(report).unit);
  return ACTION_KINDS.filter((kind) => actionCounts[kind] > 0)
    .sort((a, b) => actionCounts[b] - actionCounts[a])
    .map((kind) => counted(actionCounts[kind], ACTION_LABELS[kind]))
    .join(", ");
}

export const SCOPE_LABELS: Record<Scope, string> = {
  sent: "sent transactions only",
  logs: "every kind of action, from logs",
  all: "every kind of action",
};

export const UNSEEN_WHEN_SENT =
  "User operations, Safe executions, payments by signature such as x402, and what spenders took were not seen.";
