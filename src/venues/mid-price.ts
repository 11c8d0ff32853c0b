import type { Curve } from "./types.ts";

/** A pool's `sqrtPriceX96` and liquidity in range, or its two reserves. */
export type PoolState = readonly [bigint, bigint];

const Q96 = 2n ** 96n;

function hasTicks(curve: Curve): boolean {
  return curve === "concentrated" || curve === "v4";
}

/**
 * What `amount` of one token is worth in the other, with no fee and no impact. 0 when the pool has
 * no price. A stable pool needs `scales`: 10 to the power of each token's decimals.
 */
export function atMidPrice(
  pool: { curve: Curve; state: PoolState; scales?: readonly [bigint, bigint] },
  zeroForOne: boolean,
  amount: bigint,
): bigint {
  const [worth0, worth1] = equalAmounts(pool.curve, pool.state, pool.scales ?? [1n, 1n]);
  if (worth0 === 0n || worth1 === 0n) return 0n;
  return zeroForOne ? (amount * worth1) / worth0 : (amount * worth0) / worth1;
}

/** An amount of token 0, and the amount of token 1 that is worth as much. */
function equalAmounts(curve: Curve, [first, second]: PoolState, [scale0, scale1]: PoolState) {
  if (hasTicks(curve)) return [Q96 * Q96, first * first] as const;
  if (curve !== "stable") return [first, second] as const;
  // The slope of x³y + xy³ = k, with both reserves brought to the same decimals.
  const x = first * scale1;
  const y = second * scale0;
  return [(x ** 3n + 3n * x * y * y) * scale0, (3n * x * x * y + y ** 3n) * scale1] as const;
}

/** The reserve of a constant-product pool that would trade like this one near its price. */
export function virtualReserve(
  curve: Curve,
  [first, second]: PoolState,
  ofToken0: boolean,
): bigint {
  if (!hasTicks(curve)) return ofToken0 ? first : second;
  if (first === 0n) return 0n;
  return ofToken0 ? (second * Q96) / first : (second * first) / Q96;
}
