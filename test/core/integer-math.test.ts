import * as fc from "fast-check";
import { expect, test } from "vitest";
import { floorDiv, roundDiv } from "../../src/core/integer-math.ts";

test("division floors and rounds as Math does, which is halves toward +∞", async () => {
  const numerators = fc.integer({ min: -1000, max: 1000 });
  const property = fc.property(numerators, fc.integer({ min: 1, max: 20 }), (top, bottom) => {
    expect(floorDiv(BigInt(top), BigInt(bottom))).toBe(BigInt(Math.floor(top / bottom)));
    expect(roundDiv(BigInt(top), BigInt(bottom))).toBe(BigInt(Math.round(top / bottom)));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
  expect([roundDiv(5n, 2n), roundDiv(-5n, 2n)]).toEqual([3n, -2n]);
});
