import { assert } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { StatementKind } from "./schemas.ts";
import type { Statement } from "./statements.ts";

/** One signed transaction. */
export interface Attempt {
  hash: Hex;
  kind: StatementKind;
  /** The subject key of each statement, in order, by which it is found in its slot. */
  keys: string[];
  signedAt: number;
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

/**
 * A nonce that is not yet final, with everything that was ever signed for it. The chain mines at
 * most one of the attempts, which is why replacing a transaction cannot attest anything twice.
 */
export interface Slot {
  nonce: number;
  /** The final block when the slot was opened. Whatever uses the nonce comes after it. */
  afterBlock: number;
  statements: Map<string, Statement>;
  /** Oldest first. */
  attempts: Attempt[];
  /** The newest attempt, signed. */
  raw: Hex;
}

interface Trouble {
  needsOperator: boolean;
  detail: string;
}

/** Stored whole, by structured clone. */
export interface AttesterState {
  format: 2;
  /** Lowest nonce first. */
  slots: Slot[];
  /** Nothing at or below these ids is owed. */
  cursors: Record<StatementKind, number>;
  /** The gas signed for reports on one UTC day. */
  spent: { date: string; gas: bigint };
  lastCheck: { at: number; balanceWei: bigint } | null;
  /** Since when some head has waited to be mined. */
  headWaitingSince: number | null;
  /** The same for a Merkle root of reports. */
  rootWaitingSince: number | null;
  /** What stopped the last run. */
  trouble: Trouble | null;
}

/** Format 1 knew only reports and heads. */
type FormatOne = Omit<AttesterState, "format" | "cursors" | "rootWaitingSince"> & {
  format: 1;
  cursors: Record<"report" | "head", number>;
};

export type StoredState = AttesterState | FormatOne;

/** Converts what an earlier release stored, and refuses what a later one did. */
export function upgradeState(stored: StoredState): AttesterState {
  const empty = initialState();
  if (stored.format === 1) {
    const cursors = { ...empty.cursors, ...stored.cursors };
    return { ...empty, ...stored, format: empty.format, cursors };
  }
  assert(stored.format === empty.format, "this release can read the attester's state");
  return stored;
}

export function initialState(): AttesterState {
  return {
    format: 2,
    slots: [],
    cursors: { head: 0, root: 0, revocation: 0, report: 0 },
    spent: { date: "", gas: 0n },
    lastCheck: null,
    headWaitingSince: null,
    rootWaitingSince: null,
    trouble: null,
  };
}
