import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { sample } from "../../../src/backtest/methods/tr-1.0/checks/sample.ts";
import { sent } from "../conduct.ts";

const draw = ({ blockHash, hash }) =>
  createHash("sha256")
    .update(Buffer.from(blockHash.slice(2) + hash.slice(2), "hex"))
    .digest("hex");

test("twelve or fewer are all taken", () => {
  expect(sample(sent(12))).toEqual(sent(12));
  expect(sample([])).toEqual([]);
});

test("each of twelve runs gives its lowest draw", () => {
  const transactions = sent(30);
  const starts = [0, 2, 5, 7, 10, 12, 15, 17, 20, 22, 25, 27, 30];
  const lowest = starts
    .slice(1)
    .map((end, run) => transactions.slice(starts[run], end).map(draw).sort()[0]);
  expect(sample(transactions).map(draw)).toEqual(lowest);
});

test("a new transaction barely changes it", () => {
  const transactions = sent(500);
  let replaced = 0;
  for (let count = 480; count < 500; count++) {
    const before = new Set(sample(transactions.slice(0, count)));
    replaced += sample(transactions.slice(0, count + 1)).filter((one) => !before.has(one)).length;
  }
  expect(replaced).toBeLessThan(20);
});
