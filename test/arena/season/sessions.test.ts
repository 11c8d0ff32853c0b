import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "../../../src/core/time.ts";
import { testAgent } from "../../support/intents.ts";
import { day, startSeason, timeOn } from "../../support/season.ts";

const fillDays = (entry) => entry.fills.map(({ session, date }) => [session, date]);
const values = (entry) => entry.marks.map(({ valueCents }) => valueCents);

test("a season is marked and ranked as worked out by hand", async () => {
  const season = await startSeason({ days: 4, prices: { A: { 2: 120, 3: 90, 4: 110 } } });
  const agent = testAgent("agent");
  await season.send(agent, { A: 2000 });
  await season.advanceTo(4);
  // $20,000 buys 200 A, and the shadow holds 50. A stands at 0, +3,000, −1,500 and +1,500 dollars.
  const entry = season.entry(agent);
  expect(values(entry)).toEqual([10_000_000, 10_400_000, 9_800_000, 10_200_000]);
  expect(entry).toMatchObject({ activeCents: 150_000, fallCents: 450_000, points: 300_000 });
  expect(entry).toMatchObject({ scoreBps: 60, rank: 1, fieldSize: 1 });
});

test("no rank shows before the freeze, and nothing changes after it", async () => {
  const season = await startSeason({ prices: { B: { 2: 150, 7: 10 } } });
  await season.send(testAgent("behind"), { A: 3000 });
  await season.send(testAgent("ahead"), { B: 3000 });
  const table = () => season.engine.leaderboard({ limit: 25 }).items;
  await season.advanceTo(5);
  expect(table()).toMatchObject([
    { name: "behind", rank: null },
    { name: "ahead", rank: null },
  ]);
  await season.advanceTo(6);
  expect(table()).toMatchObject([
    { name: "ahead", rank: 1 },
    { name: "behind", rank: 2 },
  ]);
  const frozen = await season.bundle();
  await season.advanceTo(9);
  expect(await season.bundle()).toBe(frozen);
});

describe("fills", () => {
  test("wait while any close is carried, and say why", async () => {
    const season = await startSeason({ prices: { A: { 2: 125 }, D: { 1: [100, 150], 2: 100 } } });
    const agent = testAgent("agent");
    await season.send(agent, { A: 2500 });
    await season.advanceTo(1);
    expect(season.entry(agent).waiting.reason).toContain("D: The two protocols differ by 4000 bps");
    await season.advanceTo(2);
    expect(fillDays(season.entry(agent))).toEqual([[day(1), day(2)]]);
    expect(season.entry(agent).holdings[0].quantity).toBe(String(200n * 10n ** 18n));
  });

  test("take only the newest of the intents that waited", async () => {
    const season = await startSeason({ prices: { D: { 1: [100, null], 2: 100 } } });
    const agent = testAgent("agent");
    await season.send(agent, { A: 3000 });
    await season.advanceTo(1);
    await season.send(agent, { B: 3000 });
    await season.advanceTo(3);
    expect(season.entry(agent).fills).toMatchObject([
      { date: day(2), holdings: [{ instrumentId: "B" }] },
    ]);
  });

  test("after an outage, each intent fills on its own day and never at a close it has seen", async () => {
    const season = await startSeason({ prices: { A: { 2: 200 } } });
    const [early, opportunist] = [testAgent("early"), testAgent("opportunist")];
    await season.send(early, { B: 3000 });
    season.outside.down.add("rpc");
    await season.advanceTo(2);
    expect(season.engine.summary().lastCloseDate).toBe(day(0));
    await season.send(opportunist, { A: 3500 });
    await season.send(early, { A: 3500 });
    await season.advanceTo(3, "21:30");

    season.outside.down.clear();
    await season.advanceTo(4);
    expect(fillDays(season.entry(opportunist))).toEqual([[day(3), day(3)]]);
    expect(fillDays(season.entry(early))).toEqual([
      [day(1), day(1)],
      [day(3), day(3)],
    ]);
    expect(values(season.entry(early))).toEqual(Array(4).fill(10_000_000));
    expect(season.engine.closes({ limit: 100, carried: "true" }).items).toEqual([]);
  });
});

describe("suspension", () => {
  test("the holder of a token that crashes bears the loss", async () => {
    const season = await startSeason({ prices: { A: { 2: [40, 70], 3: [5, 20], 4: [2, 10] } } });
    const [holder, latecomer] = [testAgent("holder"), testAgent("latecomer")];
    await season.send(holder, { A: 3000 });
    await season.advanceTo(1);
    await season.send(latecomer, { A: 3000, B: 2000 });
    await season.advanceTo(4);

    // 300 tokens bought at $100 become cash at $10, the higher of that day's two prices.
    expect(values(season.entry(holder))).toEqual([10_000_000, 10_000_000, 10_000_000, 7_300_000]);
    expect(season.entry(holder)).toMatchObject({ cashCents: 7_300_000, holdings: [] });
    expect(season.entry(latecomer)).toMatchObject({
      cashCents: 8_000_000,
      holdings: [{ instrumentId: "B" }],
    });
    expect((await season.send(holder, { A: 3000 })).detail).toContain('"A" is suspended');

    await season.advanceTo(6);
    // Its shadow lost a quarter as much, so A fell by $20,250 and stayed there: 1.2 × 20.25%.
    expect(season.entry(holder).scoreBps).toBe(-2430);
  });
});

describe("the season's end", () => {
  test("waits for a close that could fill, and fills nothing there", async () => {
    const season = await startSeason({ days: 3, prices: { D: { 2: [100, 150], 4: 100 } } });
    const agent = testAgent("agent");
    await season.advanceTo(1);
    await season.send(agent, { A: 3000 });
    await season.advanceTo(3);
    expect(season.engine.summary().status).toBe("running");
    await season.advanceTo(4);
    expect(season.engine.summary().result).toMatchObject({ to: day(4), onCarriedCloses: false });
    expect(season.entry(agent)).toMatchObject({ fills: [], waiting: { expired: true } });
  });

  test("comes after 7 more days on carried closes, and says so", async () => {
    const refusedOn = (parity) =>
      Object.fromEntries(
        Array.from({ length: 12 }, (_, index) => [
          index + 2,
          index % 2 === parity ? [100, 150] : 100,
        ]),
      );
    const season = await startSeason({ days: 3, prices: { C: refusedOn(0), D: refusedOn(1) } });
    await season.advanceTo(12);
    expect(season.engine.summary().result).toMatchObject({ to: day(10), onCarriedCloses: true });
  });
});

test("the order of entries changes nothing", async () => {
  const ids = ["A", "B", "C", "D"];
  const agents = ["a", "b", "c", "d", "e"].map(testAgent);
  const book = fc.dictionary(fc.constantFrom(...ids), fc.constantFrom(2000, 2333, 2500), {
    minKeys: 1,
  });
  const price = fc.integer({ min: 5000, max: 20_000 }).map((cents) => cents / 100);
  const path = fc.record({ 1: price, 2: price, 3: price });
  const scenario = fc.record({
    books: fc.array(book, { minLength: 10, maxLength: 10 }),
    prices: fc.record({ A: path, B: path, C: path, D: path }),
    order: fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }),
  });
  async function play({ books, prices }, order) {
    const season = await startSeason({ days: 3, prices });
    for (const number of [1, 2]) {
      for (const index of order) {
        await season.send(agents[index], books[2 * index + number - 1], { sequence: number });
      }
      await season.advanceTo(number);
    }
    await season.advanceTo(3);
    return season.engine.leaderboard({ limit: 25 }).items;
  }
  const property = fc.asyncProperty(scenario, async (given) => {
    const table = await play(given, [0, 1, 2, 3, 4]);
    expect(table.filter(({ rank, house }) => rank !== null && !house)).toHaveLength(5);
    expect(await play(given, given.order)).toEqual(table);
  });
  await fc.assert(property, { seed: 3, numRuns: 6 });
});

test("no agent can see a close before it is published", async () => {
  const scenario = fc.record({
    secretDay: fc.integer({ min: 1, max: 4 }),
    lagMs: fc.integer({ min: 0, max: 30 * HOUR_MS }),
    beforeMs: fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 90 * MINUTE_MS })),
  });
  // Two markets differ only from the secret day on, so until then no reader may tell them apart.
  async function watch({ secretDay, lagMs, beforeMs }, secretPrice) {
    const season = await startSeason({ prices: { A: { [-9]: 80, [secretDay]: secretPrice } } });
    const agent = testAgent("watcher");
    await season.send(agent, { A: 3000 });
    await season.advanceTo(1, "20:30");
    season.outside.finalityLagMs = lagMs;
    const lookAt = async (epochMs) => {
      season.runtime.nowMs = epochMs;
      await season.engine.advance();
      const { engine } = season;
      const page = { limit: 100 };
      const views = [
        engine.detail(),
        engine.closes({ ...page, from: day(0) }),
        engine.intents(page),
      ];
      return JSON.stringify([
        views,
        engine.leaderboard(page),
        season.entry(agent),
        await season.bundle(),
      ]);
    };
    const finalMs = timeOn(secretDay, "22:00") + lagMs;
    return { before: await lookAt(finalMs - beforeMs), after: await lookAt(finalMs) };
  }
  const property = fc.asyncProperty(scenario, async (given) => {
    const [low, high] = [await watch(given, 50), await watch(given, 170)];
    expect(high.before).toBe(low.before);
    expect(high.after).not.toBe(low.after);
  });
  await fc.assert(property, { seed: 3, numRuns: 8 });
});
