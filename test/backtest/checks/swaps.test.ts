import { describe, expect, test } from "vitest";
import {
  findSandwich,
  neighboursOf,
} from "../../../src/backtest/methods/tr-1.0/checks/sandwich.ts";
import { sandwichSearch } from "../../../src/backtest/methods/tr-1.0/checks/swap-selection.ts";
import { checkSwaps } from "../../../src/backtest/methods/tr-1.0/checks/swaps.ts";
import { address, factsFor, forEach, sent, sentAs, swap, WALLET } from "../conduct.ts";

const [POOL, FORK, TOKEN0, TOKEN1] = [0xb001, 0xf02c, 0x10, 0x11].map(address);
const BEST_OUT = 1_000_000n;
/** One token 0 is worth four of token 1. */
const PRICE_OF_FOUR = 2n * 2n ** 96n;

function check(transactions, { offers = [[500, BEST_OUT]], fee = 500, ...more } = {}) {
  const facts = factsFor(transactions, {
    uniswapPools: new Map([[POOL, { token0: TOKEN0, token1: TOKEN1, fee }]]),
    quotes: forEach(transactions, { outByFeeTier: new Map(offers), sqrtPriceX96: PRICE_OF_FOUR }),
    ...more,
  });
  return checkSwaps(transactions, facts);
}
const getting = (...outs) =>
  sentAs(...outs.map((out) => ({ events: [swap(POOL, 260_000, -out)] })));

describe("the score", () => {
  test.each([
    [[999_500, 999_500, 999_500], 100], // 5 bps
    [[989_750, 989_750, 989_750], 50], // 102.5 bps, halfway from 5 to 200
    [[980_000, 980_000, 980_000], 0],
    [[0, 0, 1_000_000], 0],
    [[0, 1_000_000, 1_000_000], 100],
    [[2_000_000, 2_000_000, 979_500, 979_500], 50], // gains are no loss: (0 + 205) / 2
    [[1_000_000, 1_000_000], null],
  ])("outputs of %j against 1,000,000 give %s", (outs, score) => {
    expect(check(getting(...outs)).score).toBe(score);
  });

  test("a swap with no quote is counted, not replayed", () => {
    expect(check(getting(5, 5, 5), { offers: [] })).toMatchObject({
      score: null,
      replayableCount: 3,
      replayedCount: 0,
      unquotedCount: 3,
    });
  });
});

describe("a replay", () => {
  test("measures against the best tier, the mid price and its own pool", () => {
    const offers = [
      [500, BEST_OUT],
      [3000, 950_000n],
    ];
    expect(check(getting(936_000), { offers, fee: 3000 }).findings[0]).toMatchObject({
      tokenIn: TOKEN0,
      bestFeeTier: 500,
      executionAlphaBps: -640,
      executionCostBps: -1000, // 260,000 at the mid price is 1,040,000
      blockDriftBps: -147,
    });
  });

  test("turns the price over for a swap the other way", () => {
    const [finding] = check(sentAs({ events: [swap(POOL, -990_000, 4_000_000)] })).findings;
    expect(finding).toMatchObject({ tokenIn: TOKEN1, tokenOut: TOKEN0, executionCostBps: -100 });
  });

  test("rounds a negative half toward +∞", () => {
    expect(check(getting(999_850)).findings[0].executionAlphaBps).toBe(-1);
  });

  test("takes the best quote from the four standard tiers only", () => {
    const offers = [
      [500, BEST_OUT],
      [200, 1_010_000n],
    ];
    expect(check(getting(1_010_000), { offers, fee: 200 }).findings[0]).toMatchObject({
      executionAlphaBps: 100,
      blockDriftBps: 0,
    });
  });
});

test("forks, other venues and routes are counted and not replayed", () => {
  const transactions = sentAs(
    { events: [swap(FORK, 1, -1)] },
    { events: [swap(POOL, 1, -1), swap(FORK, 1, -1, { style: "v2" })] },
    { events: [swap(FORK, 1, -1, { style: "v4" })] },
  );
  expect(check(transactions, { quotes: new Map() })).toMatchObject({
    replayableCount: 0,
    multiHopCount: 1,
    sandwichSearchCount: 2,
    byVenue: { "uniswap-v3": 1, "other-v3-style": 1, "v2-style": 1, "v4-style": 1 },
  });
});

describe("sandwiches", () => {
  const [MALLORY, BYSTANDER] = [0xbad, 0xb1].map(address);

  /** The wallet's swap is the entry whose sender is the wallet and which is marked "own". */
  function search(...entries) {
    const swaps = entries.map(([sender, amount0, pool = POOL], logIndex) => ({
      ...swap(pool, amount0, -amount0, { logIndex }),
      txHash: `0x${logIndex}`,
      sender,
    }));
    const neighbours = neighboursOf(
      swaps.find(({ sender }) => sender === "own"),
      swaps,
    );
    return neighbours && findSandwich(neighbours, WALLET, (hash) => swaps[Number(hash)].sender);
  }

  test("one sender on both sides is one, with others in between", () => {
    const found = search([MALLORY, 9], [BYSTANDER, 1], ["own", 5], [MALLORY, 1], [MALLORY, -9]);
    expect(found).toMatchObject({ sender: MALLORY, before: "0x0", after: "0x4" });
  });

  test.each([
    ["two senders", [MALLORY, 9], [BYSTANDER, -9]],
    ["the wallet itself", [WALLET, 9], [WALLET, -9]],
    ["the wrong way before", [MALLORY, -9], [MALLORY, 9]],
    ["the same way after", [MALLORY, 9], [MALLORY, 9]],
    ["another pool", [MALLORY, 9, FORK], [MALLORY, -9, FORK]],
  ])("%s is none", (_name, before, after) => {
    expect(search(before, ["own", 5], after)).toBeUndefined();
  });

  test("every replayed swap is searched, and twelve of the others", () => {
    const transactions = sent(40, () => ({ events: [swap(POOL, 1, -1)] }));
    const replayed = transactions.slice(0, 5);
    const quotes = forEach(replayed, { outByFeeTier: new Map([[500, 1n]]) });
    const { searched } = sandwichSearch(transactions, quotes);
    expect(new Set(searched).size).toBe(17);
    expect(searched).toEqual(expect.arrayContaining(replayed));
  });
});
