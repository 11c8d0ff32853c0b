// The bench's market: constant-product pools against USDC, which are the same before every block.
import { defined } from "../../src/core/errors.ts";
import { sha256Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { CONTRACTS } from "../../src/rpc/address-book.ts";
import { NATIVE_ETH } from "../../src/venues/assets.ts";
import type { Pool, RouteQuote } from "../../src/venues/types.ts";

export const { weth: WETH, usdc: USDC } = CONTRACTS[BASE];
const ETH_DOLLARS = 3000;

export const addressOf = (label: string) => sha256Hex(label).slice(0, 42) as Address;

export const TOKENS = Array.from({ length: 10 }, (_, index) => addressOf(`token ${index}`));
export const TAXED_TOKEN = addressOf("taxed token");
export const COSTLY_TOKEN = addressOf("token with only a 3% pool");
export const THIN_TOKEN = addressOf("token with a thin pool");

const MILLION = 1_000_000n;
const TAX_MILLIONTHS = 10_000n;

export interface Market {
  id: Address;
  token: Address;
  /** In millionths. */
  fee: number;
  /** On each side. */
  depthDollars: number;
}

const market = (token: Address, fee: number, depthDollars: number): Market => ({
  id: addressOf(`pool ${token} ${fee}`),
  token,
  fee,
  depthDollars,
});

/** A token's best pool comes first. */
export const MARKETS = [
  market(WETH, 500, 200_000_000),
  market(WETH, 10_000, 20_000_000),
  ...TOKENS.map((token) => market(token, 3000, 5_000_000)),
  market(TAXED_TOKEN, 3000, 2_000_000),
  market(COSTLY_TOKEN, 30_000, 2_000_000),
  market(THIN_TOKEN, 3000, 20_000),
];

const wrapped = (token: Address) => (token === NATIVE_ETH ? WETH : token);

export function marketsOf(token: Address): Market[] {
  return MARKETS.filter((each) => each.token === wrapped(token));
}

export function marketOf(token: Address, fee?: number): Market {
  return defined(marketsOf(token).find((each) => fee === undefined || each.fee === fee));
}

/** So many dollars' worth. Every token but WETH is worth $1, and all but USDC have 18 decimals. */
export function worth(token: Address, dollars: number): bigint {
  const microUsd = BigInt(Math.round(dollars * 1e6));
  if (token === USDC) return microUsd;
  return (microUsd * 10n ** 12n) / BigInt(wrapped(token) === WETH ? ETH_DOLLARS : 1);
}

export const afterTax = (token: Address, amount: bigint) =>
  token === TAXED_TOKEN ? amount - (amount * TAX_MILLIONTHS) / MILLION : amount;

/** What the pool pays for what reaches it. */
export function poolOutput(
  { token, fee, depthDollars }: Market,
  tokenIn: Address,
  amountIn: bigint,
) {
  const tokenOut = tokenIn === USDC ? token : USDC;
  const net = amountIn - (amountIn * BigInt(fee)) / MILLION;
  return (net * worth(tokenOut, depthDollars)) / (worth(tokenIn, depthDollars) + net);
}

export function poolOf({ id, token, fee }: Market): Pool {
  const [token0, token1] = [USDC, token];
  const rest = { tickSpacing: null, hooks: null };
  return { venue: "uniswap-v3", curve: "concentrated", id, token0, token1, fee, ...rest };
}

export function quote(through: Market, tokenIn: Address, amountIn: bigint): RouteQuote {
  const tokenOut = tokenIn === USDC ? through.token : USDC;
  const midOut = (amountIn * worth(tokenOut, 1e6)) / worth(tokenIn, 1e6);
  return {
    hops: [{ pool: poolOf(through), tokenIn, tokenOut }],
    amountOut: afterTax(tokenOut, poolOutput(through, tokenIn, afterTax(tokenIn, amountIn))),
    midOut,
    midOutAfterFees: afterTax(through.token, midOut - (midOut * BigInt(through.fee)) / MILLION),
  };
}
