import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lastBlockBefore } from "../../src/rpc/find-block.ts";
import { hex, word } from "./fake-node.ts";

async function search(timeOf, headNumber, timestamp) {
  const asked = [];
  const reader = {
    async read({ params: [number], parse }) {
      asked.push(Number(number));
      return parse({ number, hash: word(0), timestamp: hex(timeOf(Number(number))) });
    },
  };
  const head = { number: headNumber, hash: word(0), timestamp: timeOf(headNumber) };
  return { number: (await lastBlockBefore(reader, timestamp, head))?.number ?? -1, asked };
}

test("it agrees with a scan, on any chain, within three times bisection's calls", async () => {
  const era = fc.tuple(fc.integer({ min: 1, max: 300 }), fc.constantFrom(0, 0, 1, 2, 12, 86_400));
  const property = fc.asyncProperty(
    fc.array(era),
    fc.nat(),
    fc.nat(2),
    async (eras, pick, offset) => {
      const times = [1000];
      for (const [blocks, gap] of eras) {
        for (let i = 0; i < blocks; i++) times.push(times.at(-1) + gap);
      }
      const timestamp = times[pick % times.length] + offset - 1;
      const { number, asked } = await search((n) => times[n], times.length - 1, timestamp);
      expect(number).toBe(times.findLastIndex((time) => time < timestamp));
      expect(asked.length).toBeLessThanOrEqual(3 * Math.log2(times.length) + 4);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  ["2 s blocks", (n) => 2 * n, 5],
  ["200 ms blocks", (n) => Math.floor(n / 5), 8],
  ["2 s blocks that became 200 ms", (n) => Math.min(2 * n, 70_200_000 + Math.floor(n / 5)), 14],
  ["12 s slots with some missed", (n) => 12 * (n + Math.floor(n / 97)), 8],
])("90 days back on %s takes few calls", async (_, timeOf, maxCalls) => {
  const timestamp = timeOf(40_000_000) - 90 * 86_400;
  const { number, asked } = await search(timeOf, 40_000_000, timestamp);
  expect(timeOf(number)).toBeLessThan(timestamp);
  expect(timeOf(number + 1)).toBeGreaterThanOrEqual(timestamp);
  expect(asked.length).toBeLessThanOrEqual(maxCalls);
});
