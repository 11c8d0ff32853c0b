import type { Address } from "../../src/protocol/address.ts";
import { addressOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import type { Call } from "../chain/mine.ts";
import type { BasicPool } from "./aerodrome.ts";
import { compiled } from "./compile.ts";
import { callTo, placeContracts } from "./place.ts";
import type { ConcentratedProtocol, Pool } from "./pools.ts";
import type { Swap, V2Pair } from "./swaps.ts";
import type { Token } from "./tokens.ts";

export interface Leg {
  pool: Pool<ConcentratedProtocol> | BasicPool | V2Pair;
  /** The swap's own `tokenIn`, unless given. */
  tokenIn?: Token;
  /** Of what is left of that token after the legs before. All of it, unless given. */
  shareBps?: number;
}

/** `Aggregator.Kind`. Any other protocol's pools are concentrated. */
const KINDS: Partial<Record<Leg["pool"]["protocol"], number>> = {
  "uniswap-v2": 0,
  aerodrome: 1,
  "aero-basic": 1,
};
const CONCENTRATED = 2;
const WHOLE_BPS = 10_000;

/** The aggregator that keeps this share of every output. */
export function aggregatorAddress(skimBps = 0): Address {
  return addressOf(`aggregator that keeps ${skimBps} bps`);
}

/** One aggregator for each share. */
export function deployAggregators(chain: ChainClient, skimsBps: readonly number[]): Promise<void> {
  const artifact = compiled("Aggregator");
  return placeContracts(
    chain,
    skimsBps.map((bps) => ({ address: aggregatorAddress(bps), artifact, args: [bps] })),
  );
}

/** The sender must first approve `aggregatorAddress(skimBps)` for `tokenIn`. */
export function swapByAggregator(swap: Swap & { legs: readonly Leg[]; skimBps?: number }): Call {
  const legs = swap.legs.map(({ pool, tokenIn = swap.tokenIn, shareBps = WHOLE_BPS }) => [
    KINDS[pool.protocol] ?? CONCENTRATED,
    pool.address,
    tokenIn.address,
    shareBps,
  ]);
  const { tokenIn, tokenOut, amountIn, recipient, minimumOut = 0n } = swap;
  const args = [tokenIn.address, tokenOut.address, amountIn, legs, recipient, minimumOut];
  return callTo(aggregatorAddress(swap.skimBps), compiled("Aggregator"), "swap", args);
}
