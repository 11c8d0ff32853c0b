import type { Hex } from "../../../../core/hash.ts";
import type { SwapEvent } from "../../../../history/sent-transaction.ts";
import { tradeOf } from "../../../../history/swap-events.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { Sandwich } from "./facts.ts";

export type BlockSwap = SwapEvent & { txHash: Hex };

/** The transactions that could be the two sides of a sandwich, each side nearest first. */
export interface Neighbours {
  logIndex: number;
  pool: Address;
  before: Hex[];
  after: Hex[];
}

/** Undefined when a side is empty, so that no sender needs looking up. Swaps are in block order. */
export function neighboursOf(own: BlockSwap, swaps: readonly BlockSwap[]): Neighbours | undefined {
  const direction = tradeOf(own)?.zeroForOne;
  const others = swaps.filter(({ pool, txHash }) => pool === own.pool && txHash !== own.txHash);
  const before = others.filter(
    (swap) => swap.logIndex < own.logIndex && tradeOf(swap)?.zeroForOne === direction,
  );
  const after = others.filter(
    (swap) => swap.logIndex > own.logIndex && tradeOf(swap)?.zeroForOne === !direction,
  );
  if (before.length === 0 || after.length === 0) return undefined;
  const hashesOf = (side: BlockSwap[]) => [...new Set(side.map(({ txHash }) => txHash))];
  const { logIndex, pool } = own;
  return { logIndex, pool, before: hashesOf(before.reverse()), after: hashesOf(after) };
}

/** One party is one transaction sender. The event's own `sender` is usually a shared router. */
export function findSandwich(
  { before, after, ...place }: Neighbours,
  wallet: Address,
  senderOf: (txHash: Hex) => Address,
): Sandwich | undefined {
  for (const opening of before) {
    const sender = senderOf(opening);
    const closing = after.find((txHash) => senderOf(txHash) === sender);
    if (sender !== wallet && closing) return { ...place, sender, before: opening, after: closing };
  }
  return undefined;
}
