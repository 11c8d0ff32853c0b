import { afterAll, beforeAll, expect, test } from "vitest";
import { movePrices } from "../../../devnet/contracts/pools.ts";
import { deployTokens } from "../../../devnet/contracts/tokens.ts";
import { admit } from "../../../src/arena/oracle/admit.ts";
import { day, placeSlipstreamPool, startPools, token, USDC, WETH } from "./pools.ts";

const [CALM, LOOSE, SPLIT, THIN, PEGGED, YOUNG] = [
  "CALM",
  "LOOSE",
  "SPLIT",
  "THIN",
  "PEGGED",
  "YOUNG",
].map((symbol) => token(symbol));

/** $3,000 for WETH, with $2,000,000 of USDC behind it. */
const SLIPSTREAM_POOL = {
  tick: Math.round(Math.log(3000e-12) / Math.log(1.0001)),
  liquidity: BigInt(Math.round(2e12 / Math.sqrt(3000e-12))),
};

let market;
let slipstreamPool;

beforeAll(async () => {
  market = await startPools([
    ...[CALM, LOOSE, SPLIT].map((held) => ({ token: held, price: 100 })),
    { token: THIN, price: 100, quoteReserve: 500_000 },
    { token: PEGGED, price: 0.995 },
  ]);
  slipstreamPool = await placeSlipstreamPool(market.chain, SLIPSTREAM_POOL);
  const onPancake = (held, price) => ({ pool: market.poolsOf(held)[1], price });
  for (let number = 1; number <= 31; number++) {
    // On day n LOOSE's pools are 2n bps apart. CALM's are far apart on 3 days, and SPLIT's on 4.
    const moves = [
      onPancake(LOOSE, 100 * 1.0001 ** (2 * number)),
      onPancake(CALM, [1, 10, 11].includes(number) ? 150 : 100),
      onPancake(SPLIT, number <= 4 ? 100 * 1.0001 ** 150 : 100),
    ];
    await market.mine(number, "20:00:00", [movePrices(moves)]);
    await market.mine(number, "21:59:59");
    if (number !== 21) continue;
    await deployTokens(market.chain, [YOUNG]);
    await market.open([{ token: YOUNG, price: 100 }]);
  }
  await market.mine(31, "23:00:00");
});
afterAll(() => market?.chain.stop());

const admitting = (...universe) => admit(market.reader, { universe, minDepthUsd: 10_000 });
const withPath = (held, path) => ({
  ...market.candidate(held),
  paths: [market.candidate(held).paths[0], path],
});

test("the threshold is 3 × the 28th smallest of 31 gaps, and at least 20 bps", async () => {
  const { universe, history, rejected } = await admitting(...[CALM, LOOSE].map(market.candidate));
  expect(rejected).toEqual([]);
  expect(universe.map(({ thresholdBps }) => thresholdBps)).toEqual([20, 3 * 56]);

  // CALM's first close is refused with nothing to carry, so its history begins on day 2.
  const calm = history.filter(({ instrumentId }) => instrumentId === "CALM");
  expect([calm.length, calm[0].date, calm.at(-1).date]).toEqual([30, day(2), day(31)]);
  expect(calm.filter(({ carried }) => carried).map(({ date }) => date)).toEqual([day(10), day(11)]);
});

test("a Slipstream pool is proven by its tick spacing, and priced like the others", async () => {
  const candidate = withPath(WETH, { protocol: "slipstream", pools: [slipstreamPool] });
  const { history, rejected } = await admitting(candidate);
  expect(rejected).toEqual([]);
  const [, { protocol, price, depthUsd }] = history.at(-1).quotes;
  expect(protocol).toBe("slipstream");
  expect(Number(price) / 1e18).toBeCloseTo(1e12 * 1.0001 ** SLIPSTREAM_POOL.tick, 5);
  expect(Math.abs(depthUsd - 2_000_000 * (Math.sqrt(1.02) - 1))).toBeLessThan(4);
});

test.each([
  ["too-thin", /^\$497\d moves a uniswap-v3 pool by 2%; the minimum is \$10000/, THIN],
  ["disagreement", /differ by 150 bps .* would be 450 bps; the most allowed is 300/, SPLIT],
  ["no-answer", /answered at 10 of the last 31 closes; a threshold needs 28/, YOUNG],
  ["stablecoin", /within 2% of one dollar/, PEGGED],
])("%s is refused with its figure", async (reason, detail, held) => {
  const { universe, rejected } = await admitting(market.candidate(held), market.candidate(WETH));
  expect(rejected).toEqual([
    { instrumentId: held.symbol, reason, detail: expect.stringMatching(detail) },
  ]);
  expect(universe.map(({ instrumentId }) => instrumentId)).toEqual(["WETH"]);
});

test("a file that the chain contradicts is refused before any price is read", async () => {
  const calm = market.candidate(CALM);
  const [uniswap, pancake] = market.poolsOf(CALM).map(({ address }) => address);
  const onPancake = (pools) => withPath(CALM, { protocol: "pancakeswap-v3", pools });
  const cases = [
    ["wrong-token", "has 18 decimals on chain, not 6", { ...calm, decimals: 6 }],
    ["wrong-token", "There is no token at", { ...calm, token: token("ABSENT").address }],
    ["stablecoin", "USDC is the season's cash", { ...calm, token: USDC.address }],
    ["wrong-pool", `${uniswap} is not a pancakeswap-v3 pool`, onPancake([uniswap])],
    ["wrong-pool", "and USDC", onPancake([market.poolsOf(LOOSE)[1].address])],
    ["wrong-pool", "and WETH", onPancake([pancake, market.poolsOf(WETH)[1].address])],
    ["wrong-pool", `${CALM.address} is not`, onPancake([CALM.address])],
    [
      "wrong-pool",
      "is not a slipstream pool",
      withPath(CALM, { protocol: "slipstream", pools: [slipstreamPool] }),
    ],
  ];
  for (const [reason, detail, candidate] of cases) {
    const { universe, rejected } = await admitting(candidate);
    expect(universe).toEqual([]);
    expect(rejected[0]).toMatchObject({ reason, detail: expect.stringContaining(detail) });
  }
});
