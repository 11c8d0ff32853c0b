import { defined } from "../../../../core/errors.ts";
import {
  divide,
  larger,
  type Ratio,
  ratio,
  subtract,
  times,
  toBps,
} from "../../../../core/ratio.ts";
import { isoTime, SECOND_MS } from "../../../../core/time.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { tradeOf } from "../../../../history/swap-events.ts";
import type { Finding } from "../../../../protocol/report-checks.ts";
import { evidenceOf } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { bestQuote, swapsIn } from "./swap-selection.ts";

const Q192 = 2n ** 192n;

export interface Replay {
  /** The share of the best quote that the swap missed. Never negative. */
  loss: Ratio;
  finding: Finding<"swaps">;
}

/** Compares a sampled swap with the quotes before its block. Undefined when there is no quote. */
export function replaySwap(transaction: SentTransaction, facts: Facts): Replay | undefined {
  const quotes = defined(facts.quotes.get(transaction.hash), "a sampled swap's quotes");
  const best = bestQuote(quotes);
  if (best === undefined) return undefined;

  const swap = defined(swapsIn(transaction)[0]);
  const { zeroForOne, amountIn, amountOut } = defined(tradeOf(swap), "a trade for a quoted swap");
  const { token0, token1, fee } = defined(facts.uniswapPools.get(swap.pool));
  const against = (benchmark: Ratio) => subtract(divide(ratio(amountOut), benchmark), ratio(1));
  const alpha = against(ratio(best.amountOut));
  const samePoolOut = quotes.outByFeeTier.get(fee);
  const midOut = quotes.sqrtPriceX96 && outAtMidPrice(amountIn, zeroForOne, quotes.sqrtPriceX96);
  return {
    loss: larger(ratio(0), times(alpha, -1)),
    finding: {
      kind: "swap-replay",
      summary: summarize(toBps(alpha), fee, best.feeTier),
      ...evidenceOf([transaction]),
      logIndex: swap.logIndex,
      time: isoTime(transaction.timestamp * SECOND_MS),
      pool: swap.pool,
      tokenIn: zeroForOne ? token0 : token1,
      tokenOut: zeroForOne ? token1 : token0,
      feeTier: fee,
      amountIn: String(amountIn),
      amountOut: String(amountOut),
      bestOut: String(best.amountOut),
      bestFeeTier: best.feeTier,
      executionAlphaBps: toBps(alpha),
      executionCostBps: midOut ? toBps(against(midOut)) : null,
      blockDriftBps: samePoolOut ? toBps(against(ratio(samePoolOut))) : null,
    },
  };
}

/** `sqrtPriceX96` squared, over 2^192, is token 1 per token 0. */
function outAtMidPrice(amountIn: bigint, zeroForOne: boolean, sqrtPriceX96: bigint): Ratio {
  const priceX192 = sqrtPriceX96 ** 2n;
  return zeroForOne ? ratio(amountIn * priceX192, Q192) : ratio(amountIn * Q192, priceX192);
}

function summarize(alphaBps: number, feeTier: number, bestFeeTier: number): string {
  const pool = (tier: number) => `the ${tier / 10_000}% pool`;
  if (alphaBps === 0) return `Matched the best quote, in ${pool(feeTier)}.`;
  if (alphaBps > 0) return `Beat the best quote by ${alphaBps} bps, in ${pool(feeTier)}.`;
  const offeredBy = feeTier === bestFeeTier ? "that pool's own quote" : pool(bestFeeTier);
  return `Got ${-alphaBps} bps less in ${pool(feeTier)} than ${offeredBy} offered.`;
}
