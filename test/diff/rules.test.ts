import { describe, expect, test } from "vitest";
import { compareSnapshots } from "../../src/diff/compare.ts";
import { describeCheck } from "../../src/diff/describe-check.ts";
import { renderDiff } from "../../src/diff/render-text.ts";
import { takeSnapshot } from "../../src/diff/snapshot.ts";

const DAY = 86_400;
const END = Date.UTC(2027, 0, 31, 12) / 1000;
const addressNumbered = (number) => `0x${String(number).padStart(40, "0")}`;
const [WALLET, TOKEN, SPENDER] = [900, 901, 902].map(addressNumbered);

const repeated = (count, fields = {}) => Array.from({ length: count }, () => fields);
const approval = (scope) => ({
  events: [{ kind: "approval", token: TOKEN, spender: SPENDER, scope }],
});

/** Every recipient has code. */
function snapshotOf(sent, { end = END, cutAt, block = end } = {}) {
  const transactions = sent.map((fields) => ({
    timestamp: end,
    to: null,
    gasUsed: 21_000,
    events: [],
    ...fields,
  }));
  const history = {
    account: "eoa",
    actions: transactions,
    isCut: cutAt !== undefined,
    from: { timestamp: cutAt ?? end - DAY },
    to: { number: block, timestamp: end },
  };
  return takeSnapshot(history, new Map(transactions.map(({ to }) => [to, true])));
}

const diffOf = (baseline, snapshot) =>
  describeCheck({ address: WALLET, checkedAt: END * 1000, outcome: "read", baseline, snapshot });

describe("a snapshot", () => {
  test.each([
    [110, "steady"],
    [111, "rising"],
    [90, "steady"],
    [89, "falling"],
  ])("of 100 transactions and then %i is %s", (later, trend) => {
    const earlier = repeated(100, { timestamp: END - 15 * DAY });
    expect(
      snapshotOf([...earlier, ...repeated(later, { timestamp: END - 15 * DAY + 1 })]).trend,
    ).toBe(trend);
  });

  test.each([
    [[100_000], "low"],
    [[100_000, 100_001], "medium"],
    [[9_000_000, 21_000, 500_000], "medium"],
    [[500_001], "high"],
  ])("that used %j gas is %s", (used, band) => {
    expect(snapshotOf(used.map((gasUsed) => ({ gasUsed }))).gasUse).toBe(band);
  });

  test("keeps the last approval of a pair", () => {
    const { approvals } = snapshotOf(["unlimited", "revoked", "limited"].map(approval));
    expect(approvals).toEqual([{ token: TOKEN, spender: SPENDER, scope: "limited" }]);
  });
});

describe("a comparison", () => {
  test.each([
    [undefined, "limited", "new"],
    ["revoked", "unlimited", "new"],
    ["limited", "unlimited", "widened"],
    ["unlimited", "limited", "narrowed"],
    ["limited", "revoked", "revoked"],
    [undefined, "revoked", "revoked"],
    ["limited", "limited", undefined],
    ["revoked", "revoked", undefined],
    ["unlimited", undefined, undefined],
  ])("of an approval that was %s and is %s shows %s", (from, to, change) => {
    const [before, after] = [from, to].map((scope) => snapshotOf([scope ? approval(scope) : {}]));
    expect(compareSnapshots(before, after).approvals.map((each) => each.change)).toEqual(
      change ? [change] : [],
    );
  });

  test.each([
    [300, undefined],
    [301, 50.5],
    [100, undefined],
    [99, -50.5],
  ])("of 200 transactions with %i shows a change of %s percent", (count, percent) => {
    expect(
      compareSnapshots(snapshotOf(repeated(200)), snapshotOf(repeated(count))).volume?.percent,
    ).toBe(percent);
  });

  test("of two cut windows goes by their spans, even one of no length", () => {
    const cut = (days) => snapshotOf(repeated(1000), { cutAt: END - days * DAY });
    expect(compareSnapshots(cut(10), cut(5)).volume).toEqual({
      fromPerDay: 100,
      toPerDay: 200,
      percent: 100,
    });
    expect(compareSnapshots(cut(0), cut(0)).volume).toBeNull();
  });

  test("shows the ten most called of a list and counts the rest, with all of it in the JSON", () => {
    const called = Array.from({ length: 13 }, (_, index) => ({ to: addressNumbered(index) }));
    const diff = diffOf(snapshotOf(repeated(14)), snapshotOf([...called, called[12]]));
    expect(diff.changes.newContracts).toHaveLength(13);
    const items = [12, 0, 1, 2, 3, 4, 5, 6, 7, 8].map(addressNumbered);
    expect(diff.sections).toMatchObject([{ title: "New contracts", items, more: 3 }]);
    expect(renderDiff(diff)).toContain(`  - ${addressNumbered(8)}\n  and 3 more`);
  });

  test("never runs backward from a baseline that is newer than the check", () => {
    const baseline = snapshotOf(repeated(10, { to: TOKEN }), { block: 5 });
    expect(diffOf(baseline, snapshotOf(repeated(9), { block: 4 })).state).toBe("no-changes");
  });
});

test.each([
  ["2028-01-31T12:00:00Z", undefined],
  ["2028-01-31T12:00:01Z", 12],
  ["2028-07-31T11:59:59Z", 17],
  ["2028-07-31T12:00:00Z", 18],
])("on %s a baseline of 2027-01-31 is noted as %s months old", (time, months) => {
  const { notes } = diffOf(
    snapshotOf(repeated(10)),
    snapshotOf([], { end: Date.parse(time) / 1000 }),
  );
  const note = `Note: Baseline is ${months} months old. Changes may reflect normal evolution.`;
  expect(notes).toEqual(months ? [note] : []);
});

test("a server's text cannot steer the terminal", () => {
  const diff = { ...diffOf(null, snapshotOf([])), message: "a\u001b[2Jb\nc" };
  expect(renderDiff(diff)).toContain("a [2Jb c");
});
