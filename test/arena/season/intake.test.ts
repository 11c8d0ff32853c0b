import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDraft } from "../../../src/arena/rules/submission.ts";
import { ProblemError } from "../../../src/protocol/problem.ts";
import { intentBody, testAgent } from "../../support/intents.ts";
import { day, dumpStorage, startSeason } from "../../support/season.ts";

const HELD = { A: 3000 };

describe("limits", () => {
  test("a key has 10 intents a session, and the next session starts afresh", async () => {
    const season = await startSeason();
    const agent = testAgent("restless");
    for (let sent = 0; sent < 10; sent++) {
      expect(await season.send(agent, HELD)).toHaveProperty("position");
    }
    expect(await season.send(agent, HELD)).toMatchObject({ code: "entry-full", status: 409 });
    season.setClock(1, "21:00");
    expect(await season.send(agent, HELD)).toMatchObject({ session: day(2) });
  });

  test("an entry stores 512 KiB to the byte, and a replaced intent gives its bytes back", async () => {
    const season = await startSeason({ days: 30 });
    const agent = testAgent("wordy");
    let sequence = 0;
    const sendBytes = (size) => {
      const body = { ...intentBody(season.engine.summary(), HELD), sequence: ++sequence };
      return season.submit(agent.signBytes(JSON.stringify(body).padEnd(size)));
    };
    for (let number = 1; number <= 8; number++) {
      await sendBytes(64_000);
      await sendBytes(64_000);
      season.setClock(number, "21:00");
    }
    const room = 512 * 1024 - 8 * 64_000;
    await expect(sendBytes(room + 1)).rejects.toMatchObject({ problem: { code: "entry-full" } });
    await expect(sendBytes(room)).resolves.toMatchObject({ isRepeat: false });
  });

  test("a season holds 10,000 entries, with seats kept for the house", async () => {
    const season = await startSeason();
    season.sql.query("update progress set json = json_set(json, '$.seats.established', 9995)");
    const last = testAgent("last");
    expect(await season.send(last, HELD)).toHaveProperty("position");
    const refusal = await season.send(testAgent("one too many"), HELD);
    expect(refusal).toMatchObject({ code: "season-full", status: 409 });
    expect(await season.send(last, HELD)).toHaveProperty("position");
    await season.advanceTo(1, "20:30");
    expect(season.engine.summary().entryCount).toBe(1 + 4);
  });
});

describe("abstention", () => {
  test("is published, scores zero and is listed unranked", async () => {
    const season = await startSeason({ prices: { A: { 3: 150 } } });
    const agent = testAgent("cautious");
    await season.send(agent, {});
    await season.advanceTo(6);
    const expected = { abstaining: true, rank: null, scoreBps: 0, valueCents: 10_000_000 };
    expect(season.entry(agent)).toMatchObject({ ...expected, fills: [], waiting: null });
    expect(season.engine.leaderboard({ limit: 25 }).items).toMatchObject([expected]);
    expect(season.engine.summary().result.fieldSize).toBe(0);
  });

  test("may turn into an allocation while entry is open, and not after", async () => {
    const season = await startSeason();
    const [prompt, slow] = [testAgent("prompt"), testAgent("slow")];
    await season.send(prompt, {});
    await season.send(slow, {});
    season.setClock(3, "20:59:59.999");
    expect(await season.send(prompt, HELD)).toHaveProperty("position");
    season.setClock(3, "21:00");
    expect(await season.send(slow, HELD)).toMatchObject({ code: "entry-closed" });
    expect(await season.send(slow, {})).toHaveProperty("position");
  });

  test("may replace a sealed allocation, but never follow a published one", async () => {
    const season = await startSeason();
    const [wavering, committed] = [testAgent("wavering"), testAgent("committed")];
    await season.send(wavering, HELD);
    await season.send(wavering, {});
    await season.send(committed, HELD);
    await season.advanceTo(1);
    expect(season.entry(wavering)).toMatchObject({ abstaining: true, holdings: [] });
    expect(await season.send(committed, {})).toMatchObject({ code: "non-compliant" });
  });
});

test("the last session is the day before the last day", async () => {
  const season = await startSeason();
  const agent = testAgent("agent");
  await season.send(agent, HELD);
  season.setClock(5, "20:59");
  expect(await season.send(agent, HELD)).toMatchObject({ session: day(5) });
  season.setClock(5, "21:00");
  expect(season.engine.summary().nextSession).toBeNull();
  expect(await season.send(agent, HELD, { session: day(6) })).toMatchObject({ code: "late" });
});

test("a published session stays shut when the clock steps back", async () => {
  const season = await startSeason();
  await season.advanceTo(1, "21:00");
  season.setClock(1, "20:59");
  const refusal = await season.send(testAgent("agent"), HELD, { session: day(1) });
  expect(refusal).toMatchObject({ code: "late" });
});

test("any body is accepted, or refused with a 4xx and no row changed", async () => {
  const season = await startSeason();
  const valid = intentBody(season.engine.summary(), { A: 3000, B: 2000 });
  const text = fc.oneof(fc.string({ unit: "binary", maxLength: 40 }), fc.constant(valid.declined));
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), text, fc.integer(), fc.double());
  const withField = (object) =>
    fc
      .tuple(fc.constantFrom(...Object.keys(object), "__proto__", "toString"), junk)
      .map(([field, value]) => ({ ...object, [field]: value }));
  const allocations = fc.array(withField(valid.allocations[0]), { minLength: 1, maxLength: 3 });
  const spliced = fc
    .tuple(fc.nat(500), fc.nat(3), fc.uint8Array({ maxLength: 3 }))
    .map(([at, cut, put]) => {
      const bytes = Buffer.from(JSON.stringify(valid));
      return Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]);
    });
  const bodies = fc.oneof(
    withField(valid).map((body) => JSON.stringify(body)),
    allocations.map((list) => JSON.stringify({ ...valid, allocations: list })),
    spliced,
    fc.json(),
    fc.uint8Array(),
  );

  const outcomes = new Set();
  let keys = 0;
  let stored = dumpStorage(season.sql);
  const property = fc.asyncProperty(bodies, async (body) => {
    const signed = testAgent(`key ${keys}`).signBytes(body);
    const error = await season.submit(signed).then(
      () => null,
      (thrown) => thrown,
    );
    outcomes.add(error?.problem?.code ?? "accepted");
    if (error === null) {
      keys += 1;
      stored = dumpStorage(season.sql);
      return;
    }
    expect(error).toBeInstanceOf(ProblemError);
    expect(error.problem.status).toBeLessThan(500);
    expect(error.problem.detail.isWellFormed()).toBe(true);
    expect(dumpStorage(season.sql)).toBe(stored);
  });
  await fc.assert(property, { seed: 3, numRuns: 600 });
  expect([...outcomes]).toEqual(expect.arrayContaining(["accepted", "malformed", "non-compliant"]));

  await season.advanceTo(6);
  expect(season.engine.summary()).toMatchObject({ status: "closed", entryCount: keys });
  expect(season.engine.intents({ limit: 100 }).items).toHaveLength(Math.min(keys, 100));
});

test("a dry run refuses as a submission would, and stores nothing", async () => {
  const season = await startSeason();
  const before = dumpStorage(season.sql);
  const check = (weights) => {
    const { body, publicKey } = testAgent("agent").intent(season.engine.summary(), weights);
    return season.engine.check(readDraft(body, publicKey));
  };
  expect(await check(HELD)).toMatchObject({ ok: true, deadline: `${day(1)}T21:00:00.000Z` });
  await expect(check({ A: 9000 })).rejects.toThrow("over the position cap");
  expect(dumpStorage(season.sql)).toBe(before);
});
