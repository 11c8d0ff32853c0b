import { defined } from "../../src/core/errors.ts";
import type { Candidate } from "../../src/protocol/arena/universe.ts";
import { addressOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import {
  createPools,
  movePrices,
  type Pool,
  type PoolPlan,
  type PoolProtocol,
} from "../contracts/pools.ts";
import type { Token } from "../contracts/tokens.ts";
import type { Calendar } from "./calendar.ts";
import { BRETT, INSTRUMENTS, type Instrument, WETH_INSTRUMENT } from "./instruments.ts";
import { USDC, WETH } from "./landmarks.ts";
import { poolPrice, priceUsd } from "./prices.ts";
import type { PlannedBlock } from "./timeline.ts";

export const MARKET_KEEPER = addressOf("market keeper");

/** Halfway through one priced hour, one pool is pushed up, and stays there until the next day. */
export const PUSH = { day: -17, token: BRETT, protocol: "pancakeswap-v3", factor: 1.12 } as const;

const PROTOCOLS = ["uniswap-v3", "pancakeswap-v3"] as const;
const THROUGH_WETH_FEES = { "uniswap-v3": 3000, "pancakeswap-v3": 2500 };
const RESERVE_USD = { direct: 20_000_000, throughWeth: 6_000_000, otherTiers: 5_000_000 };

/** Each instrument's two pools, then the WETH/USDC tiers that only traders use. */
export function openMarket(chain: ChainClient, day: number): Promise<Pool[]> {
  const plans = INSTRUMENTS.flatMap((one) => PROTOCOLS.map((on) => planPool(one, on, day)));
  const otherTiers = [3000, 10_000].map((fee) => ({
    ...planPool(WETH_INSTRUMENT, "uniswap-v3", day),
    fee,
    quoteReserve: RESERVE_USD.otherTiers,
  }));
  return createPools(chain, [...plans, ...otherTiers]);
}

/** Prices move just before 20:00, so a day's close is that day's price on the path. */
export function marketBlocks(pools: Pool[], calendar: Calendar, day: number): PlannedBlock[] {
  const moves = pools.map((pool) => ({ pool, price: priceOnPath(pool, day) }));
  const blocks: PlannedBlock[] = [
    moveAt(calendar.secondsAt(day, 20) - 2, moves),
    { seconds: calendar.secondsAt(day, 22) - 2, transactions: [] },
    { seconds: calendar.secondsAt(day, 22), transactions: [] },
  ];
  if (day !== PUSH.day) return blocks;

  const pool = findPool(pools, PUSH.token, PUSH.protocol);
  const push = { pool, price: priceOnPath(pool, day) * PUSH.factor };
  return [...blocks, moveAt(calendar.secondsAt(day, 21.5), [push])];
}

/** The market as a season file lists it. */
export function describeUniverse(pools: Pool[]): Candidate[] {
  return INSTRUMENTS.map((instrument) => {
    const legs = instrument.quote.address === USDC.address ? [instrument] : [instrument, WETH];
    return {
      instrumentId: instrument.symbol,
      token: instrument.address,
      decimals: instrument.decimals,
      paths: PROTOCOLS.map((protocol) => ({
        protocol,
        pools: legs.map((leg) => findPool(pools, leg, protocol).address),
      })),
    };
  });
}

function planPool(instrument: Instrument, protocol: PoolProtocol, day: number): PoolPlan {
  const { symbol, address, decimals, quote } = instrument;
  const isDirect = quote.address === USDC.address;
  return {
    protocol,
    token: { symbol, address, decimals },
    quote,
    fee: isDirect ? 500 : THROUGH_WETH_FEES[protocol],
    price: poolPrice(instrument, protocol, day),
    quoteReserve: isDirect
      ? RESERVE_USD.direct
      : RESERVE_USD.throughWeth / priceUsd(WETH_INSTRUMENT, day),
  };
}

function priceOnPath(pool: Pool, day: number): number {
  const instrument = INSTRUMENTS.find(({ address }) => address === pool.token.address);
  return poolPrice(defined(instrument), pool.protocol, day);
}

function findPool(pools: Pool[], token: Token, protocol: PoolProtocol): Pool {
  const found = pools.find(
    (pool) => pool.token.address === token.address && pool.protocol === protocol,
  );
  return defined(found, `a ${protocol} pool of ${token.symbol}`);
}

function moveAt(seconds: number, moves: { pool: Pool; price: number }[]): PlannedBlock {
  return { seconds, transactions: [{ from: MARKET_KEEPER, ...movePrices(moves) }] };
}
