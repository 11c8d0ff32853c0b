import { expect, test } from "vitest";
import { arenaHealth } from "../../../src/arena/health.ts";
import { arenaKeys } from "../../../src/arena/keys.ts";
import { ENTRIES_PER_PAGE } from "../../../src/arena/season/close-day.ts";
import { createSeasonEngine } from "../../../src/arena/season/engine.ts";
import { testAgent } from "../../support/intents.ts";
import { day, memorySql, startSeason, timeOn } from "../../support/season.ts";

const isWrite = (statement) => /^(insert|update|delete)/.test(statement);
const healthOf = ({ copies, runtime }) =>
  arenaHealth([copies.season], copies.season.summary.arenaKey, runtime.now())[0];

test("a crash at any write of a season leaves the same record as no crash", async () => {
  const agent = testAgent("agent");
  async function play(crashAt) {
    const season = await startSeason({ days: 2, prices: { A: { 2: 130 } } });
    const signed = agent.intent(season.engine.summary(), { A: 3000 }, { sequence: 1 });
    let writes = 0;
    let isDead = false;
    season.sql.onQuery = (statement) => {
      isDead ||= isWrite(statement) && ++writes === crashAt;
      if (isDead) throw new Error("crash");
    };
    const steps = [
      () => season.submit(signed),
      () => season.advanceTo(1, "21:00"),
      () => season.advanceTo(1),
      () => season.advanceTo(2),
    ];
    for (const step of steps) {
      await step().catch((error) => isDead || Promise.reject(error));
      if (!isDead) continue;
      isDead = false;
      season.restart();
      await step();
    }
    return { writes, bundle: await season.bundle(), copies: season.copies };
  }

  const clean = await play(0);
  expect(clean.copies.season).toMatchObject({ status: "closed", dueAt: null });
  expect(clean.writes).toBeGreaterThan(30);
  for (let crashAt = 1; crashAt <= clean.writes; crashAt++) {
    const { bundle, copies } = await play(crashAt);
    expect(bundle, `crash at write ${crashAt}`).toBe(clean.bundle);
    expect(copies, `crash at write ${crashAt}`).toEqual(clean.copies);
  }
});

test("marking resumes by page, and an intent between two pages waits for its own close", async () => {
  const season = await startSeason();
  const agents = Array.from({ length: ENTRIES_PER_PAGE + 1 }, (_, index) => testAgent(`a${index}`));
  for (const agent of agents) await season.send(agent, { A: 3000 });
  const last = agents.at(-1);

  season.runtime.sleep = () => Promise.reject(new Error("cut short after one page"));
  await season.advanceTo(1);
  const marked = () => agents.map((agent) => season.entry(agent).marks.length);
  expect(marked()).toEqual([...Array(ENTRIES_PER_PAGE).fill(1), 0]);
  await season.send(last, { B: 3000 });

  season.runtime.sleep = async () => {};
  season.restart();
  await season.advanceTo(2, "21:30");
  expect(marked()).toEqual(Array(agents.length).fill(1));
  expect(season.entry(last).holdings).toMatchObject([{ instrumentId: "A" }]);
});

test("the outbox keeps what D1 is owed until D1 is back", async () => {
  const season = await startSeason({ days: 2 });
  const agent = testAgent("agent");
  await season.send(agent, { A: 3000 });
  season.outside.down.add("d1");
  await season.advanceTo(2);
  expect(season.engine.summary().status).toBe("closed");
  expect(season.copies).toMatchObject({ season: { status: "open" }, heads: new Map() });
  expect(season.outside.alarmMs).toBe(timeOn(2, "22:30:30"));

  season.outside.down.clear();
  season.restart();
  await season.advanceTo(2, "22:30:30");
  expect([...season.copies.heads.values()].map(({ kind }) => kind)).toEqual(["deadline", "freeze"]);
  expect(season.copies.results.get(agent.publicKey)).toMatchObject({ name: "agent", rank: 1 });
  expect(season.copies.season).toMatchObject({ status: "closed", dueAt: null, trouble: null });
  expect(season.outside.headNudges).toBe(1);
});

test("a season that D1 never heard of is not reported as made, and a repeat lists it", async () => {
  const { engine, host, outside, copies } = await startSeason();
  const season = { manifest: engine.detail().manifest, history: engine.closes({ limit: 1 }).items };
  const unlisted = createSeasonEngine(memorySql(), host);
  copies.season = null;

  outside.down.add("d1");
  await expect(unlisted.create(season)).rejects.toThrow("d1 is down");
  outside.down.clear();
  outside.alarmMs = null;
  await expect(unlisted.create(season)).rejects.toMatchObject({ problem: { code: "conflict" } });
  expect(copies.season).toMatchObject({ id: "test", status: "open" });
  expect(outside.alarmMs).not.toBeNull();
});

test("a season runs to its end on its own alarms", async () => {
  const season = await startSeason({ days: 3 });
  season.outside.finalityLagMs = 60_000;
  while (season.outside.alarmMs !== null) {
    season.runtime.nowMs = season.outside.alarmMs;
    season.outside.alarmMs = null;
    await season.engine.advance();
  }
  expect(season.engine.summary()).toMatchObject({ status: "closed", entryCount: 4 });
  expect(season.engine.detail().checkpoints.map(({ at }) => Date.parse(at))).toEqual([
    timeOn(1, "21:00"),
    timeOn(2, "21:00"),
    timeOn(3, "22:01"),
  ]);
});

test("an endpoint that is down holds back no deadline, and shows in health", async () => {
  const season = await startSeason();
  season.outside.down.add("rpc");
  await season.advanceTo(1);
  expect(healthOf(season)).toMatchObject({ state: "degraded" });
  await season.advanceTo(2, "21:00");
  expect([...season.copies.heads.values()].map(({ session }) => session)).toEqual([day(1), day(2)]);
  expect(healthOf(season)).toMatchObject({
    state: "failing",
    detail: expect.stringContaining("rpc is down"),
  });
  season.outside.down.clear();
  await season.advanceTo(2, "21:01");
  expect(healthOf(season)).toMatchObject({ state: "ok" });
});

test("a bug's own words reach the log, and not the public health page", async () => {
  const season = await startSeason();
  season.host.market.readDay = () => Promise.reject(new Error("no such table: closes"));
  await season.advanceTo(1);
  expect(healthOf(season).detail).toBe(
    "Could not close a day: An internal error. The log names it.",
  );
  expect(season.runtime.logs).toMatchObject([{ cause: "no such table: closes" }]);
});

test("under another ARENA_KEY a season takes no intent, and an ended one keeps its signature", async () => {
  const [open, closed] = [await startSeason(), await startSeason({ days: 2 })];
  await closed.advanceTo(2);
  const bundle = await closed.bundle();
  for (const { host } of [open, closed]) host.keys = arenaKeys(`0x${"b8".repeat(32)}`);
  expect(await open.send(testAgent("agent"), { A: 3000 })).toMatchObject({
    code: "not-configured",
  });
  expect(open.engine.summary().entryCount).toBe(0);
  expect(await closed.bundle()).toBe(bundle);
});
