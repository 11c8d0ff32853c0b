// The market's seeded path. Day 0 is the day of the last close before the present.
import { seededRandom } from "../../src/core/seeded-random.ts";
import type { PoolProtocol } from "../contracts/pools.ts";
import { WETH } from "./addresses.ts";
import { type Instrument, WETH_INSTRUMENT } from "./instruments.ts";

const MARKET_VOLATILITY = 0.02;
/** A trend's strongest daily drift, in standard deviations. */
const TREND_STRENGTH = 0.5;
const SHORTEST_TREND_CYCLE_DAYS = 40;
const MAX_PROTOCOL_GAP_BPS = 4;

export function priceUsd(instrument: Instrument, day: number): number {
  const { symbol, beta, volatility } = instrument;
  const logMove = beta * MARKET_VOLATILITY * walk("crypto", day) + volatility * walk(symbol, day);
  return instrument.priceUsd * Math.exp(logMove);
}

/** In the instrument's quote token. Uniswap is on the path, and PancakeSwap a little off it. */
export function poolPrice(instrument: Instrument, protocol: PoolProtocol, day: number): number {
  const quoteUsd = instrument.quote.address === WETH.address ? priceUsd(WETH_INSTRUMENT, day) : 1;
  const price = priceUsd(instrument, day) / quoteUsd;
  if (protocol === "uniswap-v3") return price;
  const gap = 2 * seededRandom(`gap ${instrument.symbol} ${day}`)() - 1;
  return price * (1 + (gap * MAX_PROTOCOL_GAP_BPS) / 10_000);
}

/** A random walk through zero on day 0, in standard deviations, with trends that come and go. */
function walk(name: string, day: number): number {
  const random = seededRandom(`${name} trend`);
  const cycleDays = SHORTEST_TREND_CYCLE_DAYS * (1 + random());
  const phase = random();

  let total = 0;
  for (let step = Math.min(day, 0); step < Math.max(day, 0); step++) {
    const trend = TREND_STRENGTH * Math.sin(2 * Math.PI * (step / cycleDays + phase));
    total += trend + standardNormal(`${name} on day ${step}`);
  }
  return day < 0 ? -total : total;
}

/** Every price walks from day 0, so each draw is asked for again and again. */
const draws = new Map<string, number>();

function standardNormal(seed: string): number {
  const known = draws.get(seed);
  if (known !== undefined) return known;
  const random = seededRandom(seed);
  const draw = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  draws.set(seed, draw);
  return draw;
}
