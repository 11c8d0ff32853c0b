// Weeks of conduct that the bench's rows are made from. Counts, sizes and times vary with the seed.
import { NATIVE_ETH } from "../../src/venues/assets.ts";
import { USDC, WETH } from "./market.ts";
import { type Order, payBySignature, SERVICE, use } from "./steps.ts";
import type { Entry, Wallet } from "./wallet.ts";

export type Period = [fromDaysAgo: number, toDaysAgo: number];

export const someWeeks = (wallet: Wallet): Period => [
  wallet.between(21, 85),
  wallet.between(0.2, 2),
];

interface Trading {
  count?: number;
  period?: Period;
  dollars?: [number, number];
  /** Changes to the trade with this number. */
  order?(index: number): Partial<Order>;
  terms?(): Partial<Entry>;
}

/** Buys and sells in turn, in the best pool, with exact approvals. Some trade ETH, and some WETH. */
export function trade(wallet: Wallet, trading: Trading = {}): void {
  const { count = wallet.count(20, 40), period = someWeeks(wallet), order, terms } = trading;
  const [low, high] = trading.dollars ?? [100, 3000];
  const asset = wallet.random() < 0.3 ? NATIVE_ETH : WETH;
  wallet.repeat(count, period, (daysAgo, index) => {
    const [tokenIn, tokenOut] = index % 2 === 0 ? [USDC, asset] : [asset, USDC];
    const dollars = wallet.between(low, high);
    wallet.act(daysAgo, wallet.trade({ tokenIn, tokenOut, dollars, ...order?.(index) }), terms?.());
  });
}

/** By x402, each time to a new merchant, until its USDC is nearly gone. */
export function payMerchants(wallet: Wallet, count: number, dollars: number, period: Period): void {
  const shares = Array.from({ length: count }, () => wallet.between(0.2, 1.8));
  const scale = dollars / shares.reduce((total, share) => total + share);
  wallet.funds
    .set(USDC, BigInt(Math.ceil(dollars + 1)) * 1_000_000n)
    .set(WETH, 0n)
    .set(NATIVE_ETH, 0n);
  wallet.repeat(count, period, (daysAgo, index) => {
    wallet.act(
      daysAgo,
      payBySignature(wallet.address, wallet.stranger(), scale * (shares[index] ?? 0)),
    );
  });
}

/** Calls a verified contract, and moves no money. */
export function callService(wallet: Wallet, count: number, period: Period, failedShare = 0): void {
  wallet.repeat(count, period, (daysAgo, index) => {
    const fails = Math.ceil((index + 1) * failedShare) > Math.ceil(index * failedShare);
    wallet.act(daysAgo, use(SERVICE), { fails });
  });
}

const SCRIPTED_ACTIONS = 520;

/** Scripts a little more than a window holds, and has the days before it be as busy. */
export function keepBusy(
  wallet: Wallet,
  perDay: number,
  script: (count: number, period: Period) => void,
) {
  wallet.earlierActionsPerDay = Math.round(perDay * wallet.between(0.5, 1.5));
  script(SCRIPTED_ACTIONS, [SCRIPTED_ACTIONS / perDay + 0.01, 0.01]);
}
