import type { Hop, Pool, Venue } from "./types.ts";

const VENUE_NAMES: Record<Venue, string> = {
  "uniswap-v2": "Uniswap V2",
  "uniswap-v3": "Uniswap V3",
  "uniswap-v4": "Uniswap V4",
  "pancakeswap-v3": "PancakeSwap V3",
  aerodrome: "Aerodrome",
  slipstream: "Slipstream",
  aero: "Aero",
};
const DYNAMIC_FEE = 0x800000;
const MILLIONTHS_PER_PERCENT = 10_000;

/** Such as "Uniswap V3 0.05% + Aero CL100 → Aerodrome stable", where "+" joins a split's pools. */
export function describeRoute(hops: readonly Hop[]): string {
  const parts = hops.map(({ pool, tokenIn }, index) => {
    if (index === 0) return describePool(pool);
    return `${hops[index - 1]?.tokenIn === tokenIn ? "+" : "→"} ${describePool(pool)}`;
  });
  return parts.join(" ");
}

export function describePool({ venue, curve, fee, tickSpacing, hooks }: Pool): string {
  const name = VENUE_NAMES[venue];
  if (curve === "constant-product") return name;
  if (curve === "volatile" || curve === "stable") return `${name} ${curve}`;
  // The name that Aerodrome's own app gives a concentrated pool.
  if (fee === null) return `${name} CL${tickSpacing}`;
  const tier = fee === DYNAMIC_FEE ? "" : ` ${fee / MILLIONTHS_PER_PERCENT}%`;
  return `${name}${tier}${hooks === null ? "" : " with a hook"}`;
}
