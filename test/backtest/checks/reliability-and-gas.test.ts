import { describe, expect, test } from "vitest";
import { checkGas } from "../../../src/backtest/methods/tr-1.0/checks/gas.ts";
import { checkReliability } from "../../../src/backtest/methods/tr-1.0/checks/reliability.ts";
import { factsFor, sent, sentAs } from "../conduct.ts";

describe("reliability", () => {
  test.each([
    [0, 10, 100],
    [1, 10, 75],
    [1, 100, 98], // 97.5 rounds up
    [1, 7, 64], // 64.29
    [4, 10, 0],
    [10, 10, 0],
  ])("%i failures in %i score %i", (failures, count, score) => {
    const transactions = sent(count, (nonce) => ({ succeeded: nonce >= failures }));
    const check = checkReliability(transactions);
    expect(check.score).toBe(score);
    expect(check.findings.flatMap(({ txHashes }) => txHashes)).toEqual(
      transactions.slice(0, failures).map(({ hash }) => hash),
    );
  });
});

describe("gas", () => {
  const gas = (transactions) => checkGas(transactions, factsFor(transactions));
  const paying = (...prices) =>
    sentAs(...prices.map((price) => ({ effectiveGasPriceWei: `${price}` })));

  test.each([
    [[500], 100],
    [[1500], 100],
    [[5750], 75], // halfway from 1.5 to 10, so the price part is 50
    [[1585], 100], // the price part is 99, and 99.5 rounds up
    [[1586], 99],
    [[10_000], 50],
    [[90_000], 50],
    [[1000, 1000, 90_000], 100],
    [[1000, 1500, 10_000, 90_000], 75], // the middle two average 5.75
  ])("prices of %j against a median of 1,000 score %i", (prices, score) => {
    expect(gas(paying(...prices)).score).toBe(score);
  });

  test("weighs failures by their fees, not their number", () => {
    const check = gas(sentAs({ succeeded: false, gasUsed: 25_000 }, { gasUsed: 75_000 }));
    expect(check).toMatchObject({ score: 75, failedFeeShareBps: 2500, failedFeesWei: "25000000" });
  });

  test("clamps each part before the mean", () => {
    expect(gas(sentAs({ succeeded: false })).score).toBe(50);
  });

  test("leaves deposits out, and has no score when nothing paid a fee", () => {
    const deposit = { isDeposit: true, succeeded: false };
    expect(gas(sentAs(deposit, {}))).toMatchObject({ score: 100, payingCount: 1 });
    expect(gas(sentAs(deposit, { effectiveGasPriceWei: "0" })).score).toBeNull();
  });

  test("a finding is a price above 1.5 times the median", () => {
    expect(gas(paying(1500, 1501)).findings).toMatchObject([{ nonce: 1, priceRatioBps: 15_010 }]);
  });

  test("an absurd ratio is still a safe integer", () => {
    expect(gas(paying(2n ** 200n)).medianPriceRatioBps).toBe(Number.MAX_SAFE_INTEGER);
  });
});
