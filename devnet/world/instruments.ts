import type { Address } from "../../src/protocol/address.ts";
import { addressOf } from "../chain/accounts.ts";
import type { Token } from "../contracts/tokens.ts";
import { USDC, WETH } from "./addresses.ts";

export interface Instrument extends Token {
  quote: Token;
  /** The price on the day of the last close before the present. */
  priceUsd: number;
  /** How strongly it follows the market. */
  beta: number;
  /** The daily standard deviation of its own moves. */
  volatility: number;
}

function token(symbol: string, address: Address, decimals = 18): Token {
  return { symbol, address, decimals };
}

export function madeUpToken(symbol: string): Token {
  return token(symbol, addressOf(`${symbol} token`));
}

const CBBTC = token("cbBTC", "0xcbb7c0000ab88b473b1f5afd9ef808440eed33bf", 8);
export const AERO = token("AERO", "0x940181a94a35a4569e4529a3cdfb74e38fd98631");
const MORPHO = token("MORPHO", "0xbaa5cc21fd487b8fcc2f632f3f4e8d37262a0842");
const AAVE = token("AAVE", "0x63706e401c06ac8513145b7687a14804d17f814b");
const VIRTUAL = token("VIRTUAL", "0x0b3e328455c4059eeb9e3f84b5543f74e24e7e1b");
export const BRETT = token("BRETT", "0x532f27101965dd16442e59d40670faf5ebb142e4");
/** Made up, so that one instrument has 6 decimals. The others are at their Base addresses. */
const GOLD = token("GOLD", addressOf("gold token"), 6);

export const WETH_INSTRUMENT = { ...WETH, quote: USDC, priceUsd: 3000, beta: 1, volatility: 0.008 };

export const INSTRUMENTS: Instrument[] = [
  WETH_INSTRUMENT,
  { ...CBBTC, quote: USDC, priceUsd: 90_000, beta: 0.7, volatility: 0.009 },
  { ...GOLD, quote: USDC, priceUsd: 4200, beta: 0, volatility: 0.01 },
  { ...AERO, quote: WETH, priceUsd: 0.8, beta: 1.2, volatility: 0.025 },
  { ...MORPHO, quote: WETH, priceUsd: 1.6, beta: 1, volatility: 0.024 },
  { ...AAVE, quote: WETH, priceUsd: 220, beta: 1.1, volatility: 0.018 },
  { ...VIRTUAL, quote: WETH, priceUsd: 1.3, beta: 1.3, volatility: 0.032 },
  { ...BRETT, quote: WETH, priceUsd: 0.03, beta: 1.4, volatility: 0.036 },
];
