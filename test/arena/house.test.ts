import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HOUSE_AGENTS } from "../../src/arena/house/agents.ts";
import { control, drawControl } from "../../src/arena/house/control.ts";
import { reversion } from "../../src/arena/house/reversion.ts";
import { riskParity } from "../../src/arena/house/risk-parity.ts";
import { trend } from "../../src/arena/house/trend.ts";
import { findViolations } from "../../src/arena/rules/compliance.ts";

const DAYS = Array.from({ length: 31 }, (_, day) => day);

/** 31 closes that hold at 100, and then at each `{ day: price }` from that day on. */
const steps = (changes) =>
  DAYS.map((day) => Object.entries(changes).findLast(([from]) => from <= day)?.[1] ?? 100);

/** Up and down by this log return, day after day. */
const swinging = (move) => DAYS.map((day) => 100 * Math.exp(move * (day % 2)));

function inputFor(series, { suspended = [], ...terms } = {}) {
  const universe = Object.keys(series).map((instrumentId) => ({
    instrumentId,
    suspended: suspended.includes(instrumentId),
  }));
  const rules = { positionCapBps: 3500, participationFloorBps: 2000, wordingVersion: "wd-1" };
  return {
    season: { ...rules, manifestHash: "0x01", houseAgents: [], universe, ...terms },
    marketData: {
      seedBlockHash: "0x02",
      closes: (ids) => ids.map((instrumentId) => ({ instrumentId, closes: series[instrumentId] })),
    },
  };
}

const heldBy = ({ allocations }) => allocations.map((it) => `${it.instrumentId} ${it.weightBps}`);

describe("trend", () => {
  test("holds the three strongest, not counting the last 3 days, and gives its figures", () => {
    const thesis = trend.run(
      inputFor({
        FOURTH: steps({ 10: 105 }),
        SPIKE: steps({ 29: 200 }),
        FIRST: steps({ 10: 150, 29: 135 }),
        DOWN: steps({ 10: 90 }),
        THIRD: steps({ 10: 110 }),
        SECOND: steps({ 10: 140 }),
      }),
    );
    expect(heldBy(thesis)).toEqual(["FIRST 3333", "SECOND 3333", "THIRD 3333"]);
    expect(thesis.allocations[0].thesis).toMatch(
      /\+35\.0% over 30 .* -10\.0% .* trend of \+45\.0%/,
    );
    expect(thesis.declined).toBe(
      "No upward trend to follow: SPIKE (0.0%) and DOWN (-10.0%). Rising, but outside the top three: FOURTH (+5.0%).",
    );
  });

  test("abstains when nothing rises, or when its picks do not reach the floor", () => {
    const series = { A: steps({ 5: 90 }), B: steps({ 5: 120 }) };
    expect(heldBy(trend.run(inputFor(series, { suspended: ["B"] })))).toEqual([]);
    expect(trend.run(inputFor(series, { participationFloorBps: 5000 }))).toMatchObject({
      allocations: [],
      declined: expect.stringContaining("picks B, for 3333 bps"),
    });
  });
});

test("reversion holds the deepest falls, but not a shallow one or a panic", () => {
  const thesis = reversion.run(
    inputFor({
      SHALLOW: steps({ 10: 96 }),
      PANIC: steps({ 25: 60, 26: 95, 27: 50 }),
      SECOND: steps({ 10: 90 }),
      FIRST: steps({ 5: 200, 10: 150 }),
    }),
  );
  expect(heldBy(thesis)).toEqual(["FIRST 3333", "SECOND 3333"]);
  expect(thesis.allocations[0].thesis).toMatch(/25\.0% below .* would take 33\.3%/);
  expect(thesis.declined).toMatch(/^Within 5%.*SHALLOW \(4\.0% below.*Unsettled.*: PANIC \(/);
});

test("risk-parity holds everything, inverse to its volatility and within the cap", () => {
  const series = { A: swinging(0.01), B: swinging(0.02), C: swinging(0.04), D: swinging(0.04) };
  const heldAt = (positionCapBps) => heldBy(riskParity.run(inputFor(series, { positionCapBps })));
  expect(heldAt(10_000)).toEqual(["A 5000", "B 2500", "C 1250", "D 1250"]);
  expect(heldAt(3500)).toEqual(["A 3500", "B 3250", "C 1625", "D 1625"]);
  // 1% × √(30/29) × √365.
  expect(riskParity.run(inputFor(series)).allocations[0].thesis).toContain("30 days is 19.4%");
});

describe("the control", () => {
  const IDS = [..."ABCDEFGH"];

  test("reads no price, and its draw for a seed never changes", () => {
    const { season, marketData } = inputFor(Object.fromEntries(IDS.map((id) => [id, []])));
    const thesis = control.run({ season, marketData: { ...marketData, closes: undefined } });
    expect(heldBy(thesis)).toMatchInlineSnapshot(`
      [
        "G 3333",
        "B 3333",
        "D 3333",
      ]
    `);
  });

  test.each([
    ["manifest", (seed) => drawControl(seed, "0x02", IDS)],
    ["block", (seed) => drawControl("0x01", seed, IDS)],
  ])("favours no instrument as the %s changes", (_, draw) => {
    const drawn = Array.from({ length: 4000 }, (_, seed) => draw(String(seed))).flat();
    // Each is expected 1,500 times, with a standard deviation of 31.
    for (const id of IDS) {
      expect(Math.abs(drawn.filter((each) => each === id).length - 1500)).toBeLessThan(120);
    }
  });
});

test.each(HOUSE_AGENTS)("$name complies in any market, under any terms", async (agent) => {
  const anyCloses = fc.array(fc.double({ min: 1e-6, max: 1e6, noNaN: true }), {
    minLength: 1,
    maxLength: 40,
  });
  const anyUniverse = fc.array(fc.oneof(anyCloses, fc.constant(steps({}))), {
    minLength: 4,
    maxLength: 30,
    size: "max",
  });
  const anyTerms = fc.record({
    positionCapBps: fc.integer({ min: 1, max: 10_000 }),
    participationFloorBps: fc.integer({ min: 1, max: 10_000 }),
    suspended: fc.subarray(["T0", "T1", "T2", "T3"]),
  });
  const property = fc.property(anyUniverse, anyTerms, (universe, terms) => {
    const series = Object.fromEntries(universe.map((closes, index) => [`T${index}`, closes]));
    const input = inputFor(series, terms);
    const intent = { name: agent.name, ...agent.run(input) };
    expect(findViolations(intent, input.season, { hasAllocated: false })).toEqual([]);
    expect(JSON.stringify(intent)).not.toMatch(/NaN|Infinity|undefined/);
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});
