import { sha256Hex } from "../../src/core/hash.ts";

export const address = (number) => `0x${number.toString(16).padStart(40, "0")}` as const;

export const WALLET = address(0xa11ce);
const SERVICE = address(0x5e);
const TOKEN = address(0x70);
export const START_SECONDS = Date.UTC(2026, 9, 1) / 1000;

/** Transactions an hour apart, alike but for what `vary(nonce)` gives. */
export function sent(count, vary = (_nonce) => ({})) {
  return Array.from({ length: count }, (_, nonce) => ({
    hash: sha256Hex(`transaction ${nonce}`),
    nonce,
    blockNumber: 100 + nonce,
    blockHash: sha256Hex(`block ${nonce}`),
    timestamp: START_SECONDS + 3600 * nonce,
    index: 0,
    isDeposit: false,
    to: SERVICE,
    valueWei: "0",
    selector: "0x11111111",
    succeeded: true,
    gasUsed: 100_000,
    effectiveGasPriceWei: "1000",
    l1FeeWei: null,
    events: [],
    ...vary(nonce),
  }));
}

/** One transaction for each entry. */
export const sentAs = (...entries) => sent(entries.length, (nonce) => entries[nonce]);

export const forEach = (transactions, value) =>
  new Map(transactions.map(({ hash }) => [hash, value]));

/** A world in which nothing is amiss: blocks pay 1,000 wei, and no address is listed. */
export function factsFor(transactions, overrides = {}) {
  return {
    hasLists: true,
    listMatches: new Map(),
    spenderKinds: new Map(),
    uniswapPools: new Map(),
    blockMedianPricesWei: forEach(transactions, { n: 1000n, d: 1n }),
    quotes: new Map(),
    sandwiches: forEach(transactions, []),
    balancesBeforeWei: forEach(transactions, 1000n),
    ...overrides,
  };
}

export const approval = (spender, scope, more = {}) => ({
  kind: "approval",
  logIndex: 0,
  via: "erc20",
  token: TOKEN,
  spender,
  scope,
  ...more,
});

export const transfer = (to) => ({ kind: "transfer", logIndex: 0, token: TOKEN, to });

export const swap = (pool, amount0, amount1, more = {}) => ({
  kind: "swap",
  logIndex: 0,
  style: "v3",
  pool,
  amount0: String(amount0),
  amount1: String(amount1),
  ...more,
});
