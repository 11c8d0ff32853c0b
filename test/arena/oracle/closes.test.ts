// One chain, a day for each test, in order.
import { parseAbi, parseEventLogs } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addressOf } from "../../../devnet/chain/accounts.ts";
import { drainPool, movePrices } from "../../../devnet/contracts/pools.ts";
import { startRpcProxy } from "../../../devnet/faults/rpc-proxy.ts";
import { newerState } from "../../../devnet/faults/wrong-answers.ts";
import { decideCloses } from "../../../src/arena/oracle/decide-close.ts";
import { askContracts, observeHour } from "../../../src/arena/oracle/pool-calls.ts";
import { readDay } from "../../../src/arena/oracle/read-day.ts";
import { BASE } from "../../../src/protocol/chains.ts";
import { openLocalReader } from "../../../src/rpc/pool.ts";
import { testRuntime } from "../../support/runtime.ts";
import { day, startPools, token, USDC, WETH } from "./pools.ts";

const SWAP_EVENTS = parseAbi([
  "event Swap(address indexed, address indexed, int256, int256, uint160 sqrtPriceX96, uint128, int24)",
  "event Swap(address indexed, address indexed, int256, int256, uint160 sqrtPriceX96, uint128, int24, uint128, uint128)",
]);

const PRICES = { 6: 4200, 8: 90_000, 18: 0.00003 };
const LISTINGS = [USDC, WETH].flatMap((quote) =>
  [6, 8, 18].flatMap((decimals) =>
    ["before", "after"].map((side) => ({
      token: token(`${decimals}-${side}-${quote.symbol}`, decimals, side),
      quote,
      price: PRICES[decimals] / (quote === WETH ? 3000 : 1),
      quoteReserve: quote === WETH ? 2000 : 4_000_000,
    })),
  ),
);
const [PUSHED, DRAINED, FLICKED] = ["PUSHED", "DRAINED", "FLICKED"].map((name) => token(name));
const BUSY = token("BUSY");

let market;
beforeAll(async () => {
  const others = [PUSHED, DRAINED, FLICKED].map((held) => ({ token: held, price: 100 }));
  market = await startPools([...LISTINGS, ...others, { token: BUSY, price: 100, observations: 2 }]);
});
afterAll(() => market?.chain.stop());

const usd = (price) => Number(price) / 1e18;
const gapBps = (actual, expected) => Math.abs(actual / expected - 1) * 10_000;

/** The day's close, after one of $100. */
async function closeOf(held, number, before = {}) {
  const universe = [{ ...market.candidate(held), thresholdBps: 20 }];
  const reading = await readDay(market.reader, universe, day(number));
  const previous = { instrumentId: held.symbol, price: String(10n ** 20n), refusalsInRow: 0 };
  const rules = { universe, minDepthUsd: 10_000 };
  return decideCloses(rules, reading, [{ ...previous, ...before }])[0];
}

async function endDay(number) {
  await market.mine(number, "21:59:59");
  await market.mine(number, "22:00:00");
}

describe("a close is the hour's geometric mean of the prices that the swaps left", () => {
  /** When each round of swaps is made, how far from the opening price, and for how long it holds. */
  const ROUNDS = [
    { time: "20:00:00", factor: 1.1, seconds: 900 },
    { time: "21:14:59", factor: 0.8, seconds: 2100 },
    { time: "21:49:59", factor: 1.3, seconds: 600 },
    { time: "21:59:59", factor: 5, seconds: 0 },
    { time: "22:00:00", factor: 1, seconds: 0 },
  ];
  const swaps = [];

  beforeAll(async () => {
    const pools = [WETH, ...LISTINGS.map((it) => it.token)].flatMap(market.poolsOf);
    for (const { time, factor, seconds } of ROUNDS) {
      const moves = pools.map((pool) => {
        const ownFactor = pool.token === WETH ? factor ** -0.5 : factor;
        return {
          pool,
          price: pool.price * ownFactor * (pool.protocol === "uniswap-v3" ? 1 : 1.0006),
        };
      });
      const { receipts } = await market.mine(1, time, [movePrices(moves)]);
      for (const { address, args } of parseEventLogs({
        abi: SWAP_EVENTS,
        logs: receipts[0].logs,
      })) {
        swaps.push({ address, seconds, sqrtPriceX96: args[4] });
      }
    }
  });

  /** From the Swap events alone, with no ticks and none of the oracle's arithmetic. */
  function meanPrice({ address, token: held, quote }) {
    const own = swaps.filter((swap) => swap.address === address);
    expect(own).toHaveLength(ROUNDS.length);
    return own.reduce((mean, { sqrtPriceX96, seconds }) => {
      const ratio = (Number(sqrtPriceX96) / 2 ** 96) ** (held.address < quote.address ? 2 : -2);
      return mean * (ratio * 10 ** (held.decimals - quote.decimals)) ** (seconds / 3600);
    }, 1);
  }

  test.each(LISTINGS)("$token.symbol", async ({ token: held, quote }) => {
    const close = await closeOf(held, 1);
    const expected = market.poolsOf(held).map((pool, index) => {
      return meanPrice(pool) * (quote === WETH ? meanPrice(market.poolsOf(WETH)[index]) : 1);
    });
    // A pool rounds its tick down and so does the mean, which costs under 2 bps a pool.
    const toleranceBps = quote === WETH ? 4 : 2;
    for (const [index, { price }] of close.quotes.entries()) {
      expect(gapBps(usd(price), expected[index])).toBeLessThan(toleranceBps);
    }
    const [uniswap, pancake] = close.quotes.map(({ price }) => BigInt(price));
    expect(close).toMatchObject({ status: "accepted", price: String((uniswap + pancake) / 2n) });
  });
});

test("a day has no close until a block at 22:00 is final, and then takes the one before", async () => {
  const { number } = await market.mine(2, "21:59:59");
  expect(await readDay(market.reader, [market.candidate(WETH)], day(2))).toBeNull();
  await market.mine(2, "22:00:00");
  expect(await closeOf(WETH, 2)).toMatchObject({ blockNumber: number });
});

test("an endpoint that answers for the close's block with a later one's state is not believed", async () => {
  await using cleanUp = new AsyncDisposableStack();
  const endpoint = cleanUp.adopt(await startRpcProxy(market.chain.url), (proxy) => proxy.stop());
  const universe = [market.candidate(WETH)];
  const truth = await readDay(market.reader, universe, day(2));
  endpoint.behaviour.wrongAnswer = newerState(truth.blockNumber + 1);
  const readFrom = (...urls) =>
    readDay(openLocalReader({ chainId: BASE, urls, runtime: testRuntime() }), universe, day(2));

  await expect(readFrom(endpoint.url)).rejects.toThrow(/with the state of block \d+/);
  expect(await readFrom(endpoint.url, market.chain.url)).toEqual(truth);
});

test("a pool that burns all its gas gives no answer, and spoils no other's", async () => {
  const [burner, pool] = [addressOf("burner"), market.candidate(WETH).paths[0].pools[0]];
  await market.chain.rpc("anvil_setCode", [burner, "0xfe"]);
  const { number } = await market.mine(2, "22:00:01");
  const calls = new Map([burner, pool].map((address) => [address, observeHour(address)]));
  const answers = await askContracts(market.reader, calls, number);
  expect(answers.get(burner)).toBeNull();
  expect(answers.get(pool)).not.toBeNull();
});

test("depth is the USD that lifts the thinnest pool on the path by 2%", async () => {
  for (const { token: held, quote, quoteReserve } of LISTINGS) {
    const reserveUsd = quoteReserve * (quote === WETH ? 3000 : 1);
    const [{ depthUsd }] = (await closeOf(held, 2)).quotes;
    expect(gapBps(depthUsd, reserveUsd * (Math.sqrt(1.02) - 1))).toBeLessThan(4);
  }
});

test("a pushed pool is refused, not averaged, and one pushed for a block barely counts", async () => {
  const move = (held, price) => movePrices([{ pool: market.poolsOf(held)[1], price }]);
  await market.mine(3, "21:29:59", [move(PUSHED, 121), move(FLICKED, 200)]);
  await market.mine(3, "21:30:01", [move(FLICKED, 100)]);
  await endDay(3);

  // Half an hour at $121 makes a mean of $110, which is 10/105 from $100.
  expect(await closeOf(PUSHED, 3)).toMatchObject({
    price: String(10n ** 20n),
    status: "carried",
    refusalsInRow: 1,
    refusal: { reason: "disagreement", detail: expect.stringMatching(/95\d bps.* is 20 bps/) },
  });
  const flicked = await closeOf(FLICKED, 3);
  expect(flicked.status).toBe("accepted");
  expect(gapBps(usd(flicked.price), 100)).toBeLessThan(4);
});

test("a pool that has forgotten the start of the hour is refused", async () => {
  const [pool] = market.poolsOf(BUSY);
  await market.mine(4, "21:20:00", [movePrices([{ pool, price: 100.1 }])]);
  await market.mine(4, "21:40:00", [movePrices([{ pool, price: 100 }])]);
  await endDay(4);
  expect(await closeOf(BUSY, 4)).toMatchObject({
    status: "carried",
    refusal: { reason: "no-answer" },
    quotes: [{ price: null }, { price: expect.any(String) }],
  });
});

test("a crash that drains the pools is carried, then suspended at the crashed price", async () => {
  const pools = market.poolsOf(DRAINED);
  const crash = movePrices([
    { pool: pools[0], price: 20 },
    { pool: pools[1], price: 25 },
  ]);
  await market.mine(5, "12:00:00", [crash, ...pools.map((pool) => drainPool(pool, 9000))]);
  await endDay(5);

  // A tenth of $4,000,000 × √0.2 is left, and 0.995% of that moves the pool.
  expect(await closeOf(DRAINED, 5, { refusalsInRow: 1 })).toMatchObject({
    status: "carried",
    refusal: { reason: "too-thin", detail: expect.stringMatching(/^\$17(79|80) moves a uniswap/) },
  });
  const suspended = await closeOf(DRAINED, 5, { refusalsInRow: 2 });
  expect(suspended.status).toBe("suspended");
  expect(gapBps(usd(suspended.price), 25)).toBeLessThan(1);
  // A refusal never settles above the last accepted close.
  expect(await closeOf(PUSHED, 5, { refusalsInRow: 2 })).toMatchObject({
    status: "suspended",
    price: String(10n ** 20n),
  });
});
