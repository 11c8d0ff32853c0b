// Swaps as tr-1.0 reads them.
import { SWAP_SHAPES } from "../venues/swap-events.ts";
import { type EventLog, hasShape } from "./log.ts";
import type { SwapEvent } from "./sent-transaction.ts";

/** Unlike the venues' decoder, it takes a log with extra data, and any contract's V4 event. */
export function decodeSwap(log: EventLog): SwapEvent | undefined {
  const shape = SWAP_SHAPES.get(log.topics[0] ?? "0x");
  if (shape === undefined || !hasShape(log, 3, shape.wordCount)) return undefined;
  return {
    kind: "swap",
    logIndex: log.logIndex,
    style: shape.style,
    pool: log.address,
    amount0: String(shape.inflow(log, 0)),
    amount1: String(shape.inflow(log, 1)),
  };
}

export interface Trade {
  /** The pool took token 0 and gave token 1. */
  zeroForOne: boolean;
  amountIn: bigint;
  amountOut: bigint;
}

/** Null unless exactly one token flowed in: repaying a flash loan logs a swap too. */
export function tradeOf(swap: SwapEvent): Trade | null {
  const amount0 = BigInt(swap.amount0);
  const amount1 = BigInt(swap.amount1);
  if (amount0 > 0n === amount1 > 0n) return null;
  return amount0 > 0n
    ? { zeroForOne: true, amountIn: amount0, amountOut: -amount1 }
    : { zeroForOne: false, amountIn: amount1, amountOut: -amount0 };
}
