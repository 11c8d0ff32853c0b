import { DAY_SECONDS } from "../core/time.ts";
import type { ApprovalScope } from "../history/sent-transaction.ts";
import type { Address } from "../protocol/address.ts";
import type { ApprovalChange, Changes } from "../protocol/diff.ts";
import { withName } from "./contract-names.ts";
import { VOLUME_CHANGE_OVER_PERCENT } from "./method.ts";
import { pairOf, type Snapshot } from "./snapshot.ts";

export function compareSnapshots(baseline: Snapshot, current: Snapshot): Changes {
  return {
    newContracts: without(current.contracts, baseline.contracts).map(withName),
    droppedContracts: without(baseline.contracts, current.contracts).map(withName),
    approvals: approvalChanges(baseline, current),
    volume: volumeChange(baseline, current),
  };
}

/** To two decimals, for showing. */
export function transactionsPerDay({ transactions, spanSeconds }: Snapshot): number {
  return Math.round((100 * transactions * DAY_SECONDS) / spanSeconds) / 100;
}

function without(addresses: readonly Address[], others: readonly Address[]): Address[] {
  const excluded = new Set(others);
  return addresses.filter((address) => !excluded.has(address));
}

/** Only approvals seen now can have changed: one that merely left the window still stands. */
function approvalChanges(baseline: Snapshot, current: Snapshot): ApprovalChange[] {
  const earlier = new Map(baseline.approvals.map((approval) => [pairOf(approval), approval.scope]));
  return current.approvals.flatMap((approval) => {
    const from = earlier.get(pairOf(approval)) ?? null;
    const { token, spender, scope: to } = approval;
    if (from === to) return [];
    return {
      change: changeOf(from, to),
      token: withName(token),
      spender: withName(spender),
      from,
      to,
    };
  });
}

function changeOf(from: ApprovalScope | null, to: ApprovalScope): ApprovalChange["change"] {
  if (to === "revoked") return "revoked";
  if (from === null || from === "revoked") return "new";
  return to === "unlimited" ? "widened" : "narrowed";
}

function volumeChange(baseline: Snapshot, current: Snapshot): Changes["volume"] {
  // The two rates over one denominator, so that a change of exactly 50% is exact.
  const before = baseline.transactions * current.spanSeconds;
  const after = current.transactions * baseline.spanSeconds;
  if (100 * Math.abs(after - before) <= VOLUME_CHANGE_OVER_PERCENT * before) return null;
  return {
    fromPerDay: transactionsPerDay(baseline),
    toPerDay: transactionsPerDay(current),
    percent: Math.round((1000 * (after - before)) / before) / 10,
  };
}
