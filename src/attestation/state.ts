import type { Hex } from "../core/hash.ts";
import type { SchemaKind } from "./schemas.ts";
import type { Statement } from "./statements.ts";

/** One signed transaction. */
export interface Attempt {
  hash: Hex;
  kind: SchemaKind;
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

export interface Trouble {
  needsOperator: boolean;
  detail: string;
}

/** Stored whole, by structured clone. */
export interface AttesterState {
  format: 1;
  /** Lowest nonce first. */
  slots: Slot[];
  /** Nothing at or below these ids is owed. */
  cursors: Record<SchemaKind, number>;
  /** The gas signed for reports on one UTC day. */
  spent: { date: string; gas: bigint };
  lastCheck: { at: number; balanceWei: bigint } | null;
  /** Since when some head has waited to be mined. */
  headWaitingSince: number | null;
  /** What stopped the last run. */
  trouble: Trouble | null;
}

export function initialState(): AttesterState {
  return {
    format: 1,
    slots: [],
    cursors: { report: 0, head: 0 },
    spent: { date: "", gas: 0n },
    lastCheck: null,
    headWaitingSince: null,
    trouble: null,
  };
}
