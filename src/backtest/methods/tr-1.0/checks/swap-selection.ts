import type { SentTransaction, SwapEvent } from "../../../../history/sent-transaction.ts";
import { tradeOf } from "../../../../history/swap-events.ts";
import type { Address } from "../../../../protocol/address.ts";
import { SWAPS } from "../constants.ts";
import type { Facts, Quotes } from "./facts.ts";
import { sample } from "./sample.ts";

export function swapsIn(transaction: SentTransaction): SwapEvent[] {
  return transaction.events.filter((event) => event.kind === "swap");
}

/** The contracts that log Uniswap V3's event, which its forks share. */
export function poolsToAuthenticate(transactions: readonly SentTransaction[]): Address[] {
  const swaps = transactions.flatMap(swapsIn).filter((swap) => swap.style === "v3");
  return [...new Set(swaps.map((swap) => swap.pool))];
}

export function replayable(
  transactions: readonly SentTransaction[],
  uniswapPools: Facts["uniswapPools"],
): SentTransaction[] {
  return transactions.filter((transaction) => {
    const [swap, ...furtherHops] = swapsIn(transaction);
    return swap !== undefined && furtherHops.length === 0 && uniswapPools.has(swap.pool);
  });
}

/** The standard fee tier that offered most, and the cheapest of those that tie. */
export function bestQuote(quotes: Quotes | undefined) {
  let best: { feeTier: number; amountOut: bigint } | undefined;
  for (const feeTier of SWAPS.feeTiers) {
    const amountOut = quotes?.outByFeeTier.get(feeTier) ?? 0n;
    if (amountOut > (best?.amountOut ?? 0n)) best = { feeTier, amountOut };
  }
  return best;
}

/** V4's pools all log from one address, so the address does not say which swaps shared a pool. */
export function searchableHops(transaction: SentTransaction): SwapEvent[] {
  return swapsIn(transaction)
    .filter((swap) => swap.style !== "v4" && tradeOf(swap) !== null)
    .slice(0, SWAPS.maxHopsSearched);
}

/** Every replayed swap, and a sample of the other transactions that swap. */
export function sandwichSearch(transactions: readonly SentTransaction[], quotes: Facts["quotes"]) {
  const wasReplayed = ({ hash }: SentTransaction) => bestQuote(quotes.get(hash)) !== undefined;
  const searchable = transactions.filter((transaction) => searchableHops(transaction).length > 0);
  const others = searchable.filter((transaction) => !wasReplayed(transaction));
  return {
    searched: [...searchable.filter(wasReplayed), ...sample(others)],
    searchableCount: searchable.length,
  };
}
