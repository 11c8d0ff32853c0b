import { defined } from "../core/errors.ts";
import type { BlockRef } from "../rpc/reader.ts";
import type { History, SentTransaction } from "./types.ts";

/**
 * The tail of a pinned block's hash. It tags what was learned under that block, since all that
 * shares a view came from one chain.
 */
export type View = string;

export function viewOf(pinned: BlockRef): View {
  return pinned.hash.slice(-16);
}

/** The wallet's nonce once a block has run. */
export interface Point {
  block: number;
  nonce: number;
}

/** What a transaction says of itself. */
export interface Sighting
  extends Pick<SentTransaction, "hash" | "index" | "isDeposit" | "to" | "valueWei" | "selector"> {
  /** Stands in where a receipt gives no price. */
  gasPriceWei: string | null;
}

/** What its receipt adds. */
export type Outcome = Pick<
  SentTransaction,
  "succeeded" | "gasUsed" | "effectiveGasPriceWei" | "l1FeeWei" | "events"
>;

/** A nonce that is accounted for. */
export interface NonceUse {
  nonce: number;
  block: BlockRef;
  /** Null when an authorization or a CREATE used the nonce. */
  sent: Sighting | null;
  outcome?: Outcome;
}

/** What is settled about a window before any search. */
export interface Frame extends Pick<History, "account" | "from"> {
  windowSeconds: number;
  hasFollowedHints: boolean;
}

export type Viewed<T> = T & { view: View };

/** All that is known of one wallet. Uses are facts; points only say where to look for more. */
export interface Knowledge {
  /** By block. */
  points: Map<number, Viewed<Point>>;
  /** By nonce. */
  uses: Map<number, Viewed<NonceUse>>;
  /** Of reads that are not finished. */
  frames: Viewed<Frame>[];
}

/** The same as plain JSON. */
export interface CachedHistory {
  points: Viewed<Point>[];
  uses: Viewed<NonceUse>[];
  frames: Viewed<Frame>[];
}

export function openKnowledge(cached: CachedHistory | undefined): Knowledge {
  return {
    points: new Map(cached?.points.map((point) => [point.block, point])),
    uses: new Map(cached?.uses.map((use) => [use.nonce, use])),
    frames: cached?.frames.map((frame) => ({ ...frame })) ?? [],
  };
}

export function sortedPoints({ points }: Knowledge): Viewed<Point>[] {
  return [...points.values()].sort((a, b) => a.block - b.block);
}

export function sortedUses({ uses }: Knowledge): Viewed<NonceUse>[] {
  return [...uses.values()].sort((a, b) => a.nonce - b.nonce);
}

/** The nonces used in a window: from `first` up to, but not including, `end`. */
export interface NonceRange {
  first: number;
  end: number;
}

/** The newest nonces that hold `maxTransactions`, if each one still unknown is a transaction. */
export function wantedNonces(
  { uses }: Knowledge,
  range: NonceRange,
  maxTransactions: number,
): number[] {
  const wanted: number[] = [];
  for (let nonce = range.end - 1; nonce >= range.first; nonce--) {
    if (wanted.length === maxTransactions) break;
    if (uses.get(nonce)?.sent !== null) wanted.push(nonce);
  }
  return wanted.reverse();
}

export function toTransaction({ nonce, block, sent, outcome }: NonceUse): SentTransaction {
  const { gasPriceWei: _, ...sighting } = defined(sent);
  const { number: blockNumber, hash: blockHash, timestamp } = block;
  return { nonce, blockNumber, blockHash, timestamp, ...sighting, ...defined(outcome) };
}
