import { BudgetSpentError, UnavailableError } from "../core/errors.ts";
import { isoDate, SECOND_MS } from "../core/time.ts";
import type { Address } from "../protocol/address.ts";
import { BASE } from "../protocol/chains.ts";
import type { Diff } from "../protocol/diff.ts";
import { compareSnapshots } from "./compare.ts";
import { CHECK_REUSED_FOR_MS, OLD_BASELINE_MONTHS } from "./method.ts";
import { hasEnoughActivity, type Snapshot } from "./snapshot.ts";
import { describeChanges, summarize } from "./wording.ts";

export interface Reading {
  outcome: "read";
  snapshot: Snapshot;
  baseline: Snapshot | null;
  /** This check is the one that stored the baseline. */
  storedBaseline: boolean;
}

export type Check = { address: Address; checkedAt: number } & (
  | Reading
  | { outcome: "unavailable" | "failed" }
);

const MESSAGES = {
  "insufficient-data": "Insufficient data for baseline",
  "minimal-activity": "Minimal activity (insufficient data for meaningful diff)",
  "no-changes": "No changes detected",
  unavailable: "Data unavailable. Try again later.",
  failed: "Unable to generate diff.",
} as const;

const DISCLAIMER =
  "This shows change, not risk. No change only means that the behaviour matches the stored snapshot.";

const CONTRACT_NOTE = "This address is a contract, and sends no transactions itself.";

export function failureOf(error: unknown): "unavailable" | "failed" {
  const isChainUnread = error instanceof UnavailableError || error instanceof BudgetSpentError;
  return isChainUnread ? "unavailable" : "failed";
}

export function isRecent(check: Check, nowMs: number): boolean {
  return nowMs - check.checkedAt < CHECK_REUSED_FOR_MS;
}

export function describeCheck(check: Check): Diff {
  const blank: Diff = {
    chainId: BASE,
    address: check.address,
    ...inState("failed"),
    checkedOn: isoDate(check.checkedAt),
    baseline: null,
    current: null,
    changes: null,
    sections: [],
    notes: [],
    disclaimer: DISCLAIMER,
  };
  if (check.outcome !== "read") return { ...blank, ...inState(check.outcome) };

  const baseline = check.baseline && summarize(check.baseline);
  return { ...blank, baseline, notes: notesOn(check), ...describeReading(check) };
}

function describeReading({ snapshot, baseline, storedBaseline }: Reading): Partial<Diff> {
  if (baseline === null) return inState("insufficient-data");
  if (storedBaseline) {
    const message = `Baseline created: ${summarize(baseline).summary}.`;
    return { state: "baseline-created", message };
  }
  // A check that lost the race to store the baseline, or asked a lagging node, may be the older.
  const current = snapshot.blockNumber < baseline.blockNumber ? baseline : snapshot;
  if (!hasEnoughActivity(current)) return inState("minimal-activity");

  const changes = compareSnapshots(baseline, current);
  const described = describeChanges(changes);
  const compared = { current: summarize(current), changes };
  if (described.length === 0) return { ...inState("no-changes"), ...compared };
  return {
    state: "changes",
    message: `Since the baseline: ${described.map(({ phrase }) => phrase).join(", ")}.`,
    sections: described.map(({ title, text, items, more }) => ({ title, text, items, more })),
    ...compared,
  };
}

function inState(state: keyof typeof MESSAGES) {
  return { state, message: MESSAGES[state] };
}

function notesOn({ snapshot, baseline }: Reading): string[] {
  const notes = snapshot.isContract ? [CONTRACT_NOTE] : [];
  if (baseline === null) return notes;

  const anniversary = (months: number) => addMonths(baseline.endSeconds, months);
  if (snapshot.endSeconds <= anniversary(OLD_BASELINE_MONTHS)) return notes;
  let months = OLD_BASELINE_MONTHS;
  while (anniversary(months + 1) <= snapshot.endSeconds) months++;
  return [
    ...notes,
    `Note: Baseline is ${months} months old. Changes may reflect normal evolution.`,
  ];
}

/** Calendar months. A day that the month lacks runs over into the next. */
function addMonths(epochSeconds: number, months: number): number {
  const date = new Date(epochSeconds * SECOND_MS);
  return date.setUTCMonth(date.getUTCMonth() + months) / SECOND_MS;
}
