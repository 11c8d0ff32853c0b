import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { buildReport } from "../../src/backtest/methods/tr-1.0/build-report.ts";
import { combineScores } from "../../src/backtest/methods/tr-1.0/score.ts";
import { hashJson } from "../../src/core/hash.ts";
import { reportSchema } from "../../src/protocol/report.ts";
import { CHECK_NAMES } from "../../src/protocol/report-checks.ts";
import { address, approval, factsFor, forEach, sent, swap, transfer, WALLET } from "./conduct.ts";

const reportOn = (transactions, facts = {}, account = "eoa") =>
  buildReport(
    { chainId: 8453, wallet: WALLET, account, transactions },
    factsFor(transactions, facts),
  );

describe("the score", () => {
  const combine = (scores, flags = []) =>
    combineScores(
      Object.fromEntries(CHECK_NAMES.map((name) => [name, { score: scores[name] ?? null }])),
      flags,
    );

  test("is the weighted mean of the checks that have one", () => {
    const all = {
      reliability: 80,
      gas: 70,
      swaps: 60,
      approvals: 50,
      counterparties: 40,
      consistency: 30,
    };
    expect(combine(all).score).toBe(58); // 20 + 7 + 12 + 10 + 6 + 3
    expect(combine({ reliability: 100, gas: 30 }).score).toBe(80);
    expect(combine({ gas: 89, consistency: 90 }).score).toBe(90);
    expect(combine({ reliability: 0, counterparties: 100 }).score).toBe(38);
  });

  test("gives each grade from its floor", () => {
    const grades = [100, 90, 89, 80, 79, 65, 64, 50, 49, 0].map((gas) => combine({ gas }).grade);
    expect(grades.join("")).toBe("AABBCCDDFF");
  });

  test.each([
    [95, ["flagged-counterparty"], 60],
    [95, ["sudden-pattern-shift"], 60],
    [95, ["flagged-counterparty", "funds-sent-to-flagged-address"], 40],
    [30, ["flagged-counterparty"], 30],
    [95, ["sandwiched"], 95],
  ])("%i with %j is %i", (gas, flags, score) => {
    expect(combine({ gas }, flags)).toMatchObject({ score, uncappedScore: gas });
  });
});

test("four transactions are not rated, and five are", () => {
  expect(reportOn(sent(4))).toMatchObject({ grade: "NR", score: null, txCount: 4 });
  expect(reportOn(sent(4)).checks.counterparties.score).toBeNull();
  expect(reportOn(sent(5))).toMatchObject({
    grade: "A",
    coverage: { weightMeasured: 50, thinEvidence: true, notes: [] },
  });
  expect(reportOn([], {}, "contract").reason).toMatch(/contract/);
});

test("the digest is of the hashes' bytes in nonce order", () => {
  const digest = createHash("sha256");
  for (const { hash } of sent(7)) digest.update(Buffer.from(hash.slice(2), "hex"));
  expect(reportOn(sent(7)).txDigest).toBe(`0x${digest.digest("hex")}`);
});

test("an L1 fee does not reach the report", () => {
  expect(reportOn(sent(6, () => ({ l1FeeWei: "7" })))).toEqual(reportOn(sent(6)));
});

test("activity is counted by UTC day", () => {
  expect(reportOn(sent(26, (nonce) => ({ succeeded: nonce !== 24 }))).activity).toEqual([
    { date: "2026-10-01", sent: 24, failed: 0 },
    { date: "2026-10-02", sent: 2, failed: 1 },
  ]);
});

/** A wallet that sets off every rule, with `spread` listed spenders and payees in each transaction. */
function reportOnWorstWallet(count, spread) {
  const pool = address(0xb001);
  const parties = Array.from({ length: spread }, (_, index) => address(0x1000 + index));
  const events = parties.flatMap((party) => [approval(party, "unlimited"), transfer(party)]);
  const transactions = sent(count, (nonce) => ({
    ...(nonce % 2 === 0 ? { succeeded: false } : { events: [swap(pool, 100, -99), ...events] }),
    ...(nonce >= 0.75 * count && { to: address(nonce), selector: "0x", valueWei: "900" }),
    effectiveGasPriceWei: "3000",
  }));
  const [before, after] = transactions.map(({ hash }) => hash);
  return reportOn(transactions, {
    listMatches: new Map(parties.map((party) => [party, ["ofac", "scamsniffer"]])),
    spenderKinds: new Map(parties.map((party) => [party, "listed"])),
    uniswapPools: new Map([[pool, { token0: address(1), token1: address(2), fee: 500 }]]),
    quotes: forEach(transactions, {
      outByFeeTier: new Map([[500, 100n]]),
      sqrtPriceX96: 2n ** 96n,
    }),
    sandwiches: forEach(transactions, [{ logIndex: 0, pool, sender: address(3), before, after }]),
  });
}

test("a wallet that multiplies its findings still gets a small report, scored in full", () => {
  const report = reportOnWorstWallet(500, 250);
  expect(JSON.stringify(report).length).toBeLessThan(600_000);
  expect(report.checks.approvals).toMatchObject({ score: 0, pairCount: 250, findingsOmitted: 50 });
  expect(report.checks.counterparties.findings[0].evidenceCount).toBe(250);
  expect(report.coverage.notes).toContain("The window is cut to the newest 500 transactions.");
  expect(report.coverage.notes).toContain("The score counts 100 milder findings not shown here.");
});

test("a report fits its schema, with flags in order and findings by nonce", () => {
  const report = reportOnWorstWallet(40, 2);
  expect(reportSchema.parse(report)).toEqual(report);
  expect(report.flags).toHaveLength(5);
  expect(report.flags).toEqual(report.flags.toSorted());
  for (const { findings } of Object.values(report.checks)) {
    const nonces = findings.map(({ nonce }) => nonce);
    expect(nonces).toEqual(nonces.toSorted((a, b) => a - b));
  }
});

// Published reports are verified by regrading. If this fails, raise METHOD_VERSION or undo the change.
test("the method's output is frozen, wording included", () => {
  const reports = [reportOnWorstWallet(40, 2), reportOn(sent(20)), reportOn(sent(2))];
  expect(hashJson(reports)).toMatchInlineSnapshot(
    `"0x951323ed76a62d17b53f8a082829b7cedefc1227adf694d5532e77bb2082b14e"`,
  );
});
