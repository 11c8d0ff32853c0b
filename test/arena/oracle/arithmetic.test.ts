import { createRequire } from "node:module";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { gapBetween } from "../../../src/arena/oracle/decide-close.ts";
import { poolHour, scaleByTick } from "../../../src/arena/oracle/quote.ts";

const { TickMath } = createRequire(import.meta.url)("@uniswap/v3-sdk");

test("a tick's price agrees with Uniswap's SDK over the whole range", async () => {
  const property = fc.property(fc.integer({ min: -887_272, max: 887_272 }), (tick) => {
    const squaredX192 = BigInt(TickMath.getSqrtRatioAtTick(tick).toString()) ** 2n;
    // At the lowest tick the SDK's own root has only 32 bits.
    expect(Number(scaleByTick(2n ** 192n, tick)) / Number(squaredX192)).toBeCloseTo(1, 8);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});

test("a mean tick is rounded down, also when negative", () => {
  const meanOf = (tickSeconds) => poolHour([0n, tickSeconds], [0n, 1n]).meanTick;
  expect([3599n, 3600n, -1n, -3600n, -3601n].map(meanOf)).toEqual([0, 1, -1, -1, -2]);
});

test("accumulators that wrap around within the hour give the same answer", () => {
  const perLiquidity = (3600n << 128n) / 1024n;
  const ticks = [2n ** 55n - 3600n, -(2n ** 55n) + 3600n];
  expect(poolHour(ticks, [2n ** 160n - 1n, perLiquidity - 1n])).toEqual({
    meanTick: 2,
    meanLiquidity: 1024n,
  });
});

test("a gap is a share of the midpoint, rounded up", () => {
  const gapOf = (...prices) => gapBetween(prices.map((price) => ({ price })));
  expect(gapOf("999000", "1001000")).toBe(20);
  expect(gapOf("1001001", "999000")).toBe(21);
  expect([gapOf("0", "0"), gapOf("1", null)]).toEqual([0, null]);
});
