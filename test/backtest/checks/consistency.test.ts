import { expect, test } from "vitest";
import { checkConsistency } from "../../../src/backtest/methods/tr-1.0/checks/consistency.ts";
import { address, factsFor, START_SECONDS, sent } from "../conduct.ts";

const NEW = address(0x2e3);
const HOUR = 3600;
const FORTNIGHT = 14 * 24 * HOUR;

const check = (transactions) => checkConsistency(transactions, factsFor(transactions));

/** Twenty transactions. `vary` is asked about the five that count as recent. */
const withRecent = (vary) => check(sent(20, (nonce) => (nonce < 15 ? {} : vary(nonce - 15))));

/** Twelve transactions, with seven earlier gaps and four recent ones. */
function withGaps(earlier, recent) {
  const gaps = [0, ...Array(7).fill(earlier), ...recent];
  let timestamp = START_SECONDS;
  return check(
    sent(12, (nonce) => {
      timestamp += gaps[nonce];
      return { timestamp };
    }),
  );
}

test.each([
  [11, 0, null],
  [12, 4, 100],
  [16, 4, 100],
  [17, 5, 100],
  [500, 125, 100],
])("of %i alike, %i are recent and the score is %s", (count, recentCount, score) => {
  expect(check(sent(count))).toMatchObject({ recentCount, score, findings: [] });
});

test("novelty is measured against the earlier transactions only", () => {
  const result = withRecent((index) => ({
    ...(index < 3 && { to: NEW }),
    ...(index < 1 && { selector: "0x" }),
  }));
  expect(result).toMatchObject({ noveltyToBps: 6000, noveltySelectorBps: 2000, score: 80 });
});

test.each([
  [100, 399, false],
  [100, 400, true],
  [100, 26, false],
  [100, 25, true],
  [0, 0, false],
  [0, 3, false],
  [0, 4, true],
])("gaps of %i s and then %i s change the rhythm: %s", (earlier, recent, rhythmChanged) => {
  const score = rhythmChanged ? 85 : 100;
  expect(withGaps(earlier, Array(4).fill(recent))).toMatchObject({ rhythmChanged, score });
});

test("a wake follows more than 14 idle days, among the recent transactions", () => {
  expect(withGaps(HOUR, [FORTNIGHT, HOUR, HOUR, HOUR]).score).toBe(100);
  expect(withGaps(HOUR, [FORTNIGHT + 1, HOUR, HOUR, HOUR])).toMatchObject({
    score: 85,
    findings: [{ kind: "dormant-wake", nonce: 8 }],
  });
  expect(withGaps(FORTNIGHT + 1, Array(4).fill(FORTNIGHT)).dormantWake).toBe(false);
});

test.each([
  [{ to: NEW, valueWei: "800" }, true, 75],
  [{ to: NEW, valueWei: "799" }, false, 95],
  [{ to: NEW, valueWei: "1000", succeeded: false }, false, 95],
  [{ to: NEW, valueWei: "1000", isDeposit: true }, false, 95],
  [{ valueWei: "1000" }, false, 100],
])("%j of a balance of 1,000 is a sweep: %s", (last, sweep, score) => {
  expect(withRecent((index) => (index === 4 ? last : {}))).toMatchObject({ sweep, score });
});

test.each([
  [4, 3, "900", true],
  [3, 3, "900", false],
  [4, 2, "900", false],
  [5, 5, "0", false],
])("%i new addresses, %i new selectors and %s wei are a shift: %s", (to, selectors, wei, shift) => {
  const result = withRecent((index) => ({
    ...(index < to && { to: NEW, valueWei: wei }),
    ...(index < selectors && { selector: "0x22222222" }),
  }));
  expect(result.shift).toBe(shift);
  expect(result.reason.includes("may have changed")).toBe(shift);
});
