import type { Address } from "../protocol/address.ts";
import type { Envelope } from "../protocol/report.ts";

/** A report, and what says when it could next change. */
export interface Grading {
  envelope: Envelope;
  /** The wallet's nonce at the pinned block. */
  nonce: number;
  /** Every address whose list match or Sourcify status the report depends on. Sorted. */
  touched: Address[];
  /** Those of them that were charged as unverified contracts. */
  unverified: Address[];
  /** The first chain time, in seconds, at which the oldest transaction is outside the window. */
  expiresAtSeconds: number | null;
}
