import type { Hex } from "../../../../core/hash.ts";
import type { Ratio } from "../../../../core/ratio.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { SpenderKind } from "../../../../protocol/report-checks.ts";
import type { UniswapPool } from "../../../../venues/authenticate.ts";

/** What a swap could have had, at the end of the block before its own. */
export interface Quotes {
  /** A tier that reverted, ran out of gas or offered nothing is left out. */
  outByFeeTier: ReadonlyMap<number, bigint>;
  /** Null when the swap's pool had no price yet. */
  sqrtPriceX96: bigint | null;
}

export interface Sandwich {
  /** Of the wallet's own swap. */
  logIndex: number;
  pool: Address;
  sender: Address;
  before: Hex;
  after: Hex;
}

/** All that scoring needs besides the history. A `Hex` key is a transaction's hash. */
export interface Facts {
  hasLists: boolean;
  listMatches: ReadonlyMap<Address, string[]>;
  spenderKinds: ReadonlyMap<Address, SpenderKind>;
  /** Only the pools that Uniswap's factory made. */
  uniswapPools: ReadonlyMap<Address, UniswapPool>;
  blockMedianPricesWei: ReadonlyMap<Hex, Ratio>;
  quotes: ReadonlyMap<Hex, Quotes>;
  sandwiches: ReadonlyMap<Hex, Sandwich[]>;
  balancesBeforeWei: ReadonlyMap<Hex, bigint>;
}

/** The block's hash ties an answer to one chain, even where two chains share an id. */
export function keyFor(kind: string, { blockHash, nonce }: SentTransaction): string {
  return `${kind}:${blockHash}:${nonce}`;
}
