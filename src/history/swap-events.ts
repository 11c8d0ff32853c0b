import { toEventSelector } from "viem/utils";
import type { Hex } from "../core/hash.ts";
import { type EventLog, hasShape, wordAt } from "./log.ts";
import type { SwapEvent, SwapStyle } from "./sent-transaction.ts";

interface SwapShape {
  style: SwapStyle;
  wordCount: number;
  /** What flowed into the pool, of each token. */
  amounts(log: EventLog): [bigint, bigint];
}

const signedAt = (log: EventLog, index: number) => BigInt.asIntN(256, wordAt(log, index));

const insAndOuts: SwapShape["amounts"] = (log) => [
  wordAt(log, 0) - wordAt(log, 2),
  wordAt(log, 1) - wordAt(log, 3),
];
const poolDeltas: SwapShape["amounts"] = (log) => [signedAt(log, 0), signedAt(log, 1)];
const traderDeltas: SwapShape["amounts"] = (log) => [-signedAt(log, 0), -signedAt(log, 1)];

const SHAPES = new Map<Hex | undefined, SwapShape>([
  [
    toEventSelector("Swap(address,uint256,uint256,uint256,uint256,address)"),
    { style: "v2", wordCount: 4, amounts: insAndOuts },
  ],
  [
    toEventSelector("Swap(address,address,uint256,uint256,uint256,uint256)"),
    { style: "aerodrome", wordCount: 4, amounts: insAndOuts },
  ],
  [
    toEventSelector("Swap(address,address,int256,int256,uint160,uint128,int24)"),
    { style: "v3", wordCount: 5, amounts: poolDeltas },
  ],
  [
    toEventSelector("Swap(address,address,int256,int256,uint160,uint128,int24,uint128,uint128)"),
    { style: "pancake-v3", wordCount: 7, amounts: poolDeltas },
  ],
  [
    toEventSelector("Swap(bytes32,address,int128,int128,uint160,uint128,int24,uint24)"),
    { style: "v4", wordCount: 6, amounts: traderDeltas },
  ],
]);

export const SWAP_TOPICS = [...SHAPES.keys()];

export function decodeSwap(log: EventLog): SwapEvent | undefined {
  const shape = SHAPES.get(log.topics[0]);
  if (shape === undefined || !hasShape(log, 3, shape.wordCount)) return undefined;
  const [amount0, amount1] = shape.amounts(log);
  return {
    kind: "swap",
    logIndex: log.logIndex,
    style: shape.style,
    pool: log.address,
    amount0: String(amount0),
    amount1: String(amount1),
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
