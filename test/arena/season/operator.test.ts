import { describe, expect, test } from "vitest";
import { scriptedUniverse } from "../../../devnet/scripted-market.ts";
import { announceSeason } from "../../../src/arena/announce.ts";
import { followingId } from "../../../src/arena/season/renew.ts";
import { seasonFileSchema } from "../../../src/protocol/arena/season-file.ts";
import { testAgent } from "../../support/intents.ts";
import { day, startSeason } from "../../support/season.ts";

test("a season cannot start on a day whose seed is already known", async () => {
  const season = await startSeason();
  const file = seasonFileSchema.parse({ id: "next", universe: scriptedUniverse([..."ABCD"]) });
  const announceAt = (time, firstDay) => {
    season.setClock(1, time);
    return announceSeason(season.host, { ...file, firstDay }, "refuse");
  };
  expect((await announceAt("19:59:59.999")).manifest.firstDay).toBe(day(1));
  expect((await announceAt("20:00")).manifest.firstDay).toBe(day(2));
  await expect(announceAt("20:00", day(1))).rejects.toThrow(`Choose a day from ${day(2)}`);
});

describe("voiding", () => {
  test("ends a season unranked, in public, and what was sealed stays sealed", async () => {
    const season = await startSeason({ autoRenew: true });
    const agent = testAgent("agent");
    await season.send(agent, { A: 3000 });
    await season.advanceTo(1);
    await season.send(agent, { B: 3000 }, { declined: "A secret that is never published." });
    await season.engine.void("A pool was wrong.");
    const { log } = season.engine.summary();

    await season.advanceTo(9);
    await season.engine.void("Another reason.");
    const voided = { reason: "A pool was wrong." };
    expect(season.engine.summary()).toMatchObject({ status: "void", voided, result: null, log });
    expect(season.entry(agent)).toMatchObject({ rank: null, marks: [{ date: day(1) }] });
    expect(await season.bundle()).not.toContain("A secret");
    expect(await season.send(agent, { C: 3000 }, { session: day(10) })).toMatchObject({
      code: "entry-closed",
      detail: "This season is void: A pool was wrong.",
    });
    expect(season.copies).toMatchObject({ season: { status: "void", dueAt: null }, created: [] });
    expect(season.copies.heads.get(log.position)).toMatchObject({ kind: "void", head: log.head });
  });

  test("with renew, announces the next season for the earliest day, even afterwards", async () => {
    const season = await startSeason({ autoRenew: true, days: 30 });
    const agent = testAgent("agent");
    await season.send(agent, { A: 3000 });
    season.setClock(1, "21:30");
    await season.engine.void("A pool was wrong.");
    expect(season.engine.summary().renewsAt).toBeUndefined();
    expect(season.entry(agent).waiting).toMatchObject({
      expired: true,
      reason: "The season was voided first.",
    });

    await season.engine.void("Again.", { renew: true });
    await season.engine.advance();
    expect(season.copies.created).toMatchObject([{ manifest: { id: "test-2", firstDay: day(2) } }]);
    expect(season.engine.summary()).toMatchObject({
      nextSeasonId: "test-2",
      voided: { reason: "A pool was wrong." },
    });
  });

  test("cannot undo a ranking", async () => {
    const season = await startSeason({ days: 2 });
    await season.advanceTo(2);
    await expect(season.engine.void("Regret.")).rejects.toThrow("never rewritten");
  });
});

describe("hiding text", () => {
  const abuse = { name: "abusive name", blindSpots: "An abusive sentence about someone." };

  test("takes it from every view and from D1, and leaves hashes, weights and rank", async () => {
    const season = await startSeason({ days: 2 });
    const agent = testAgent("agent");
    const { intentHash } = await season.send(agent, { A: 3000 }, abuse);
    await season.advanceTo(2);
    const { engine, copies } = season;
    const shown = async () =>
      [
        engine.intents({ limit: 9 }),
        engine.leaderboard({ limit: 9 }),
        season.entry(agent),
        [...copies.results],
      ]
        .map((view) => JSON.stringify(view))
        .concat(await season.bundle())
        .map((text) => text.includes("abusive"));
    const { log } = engine.summary();
    expect(await shown()).toEqual(Array(5).fill(true));

    expect(await engine.hide({ publicKey: agent.publicKey, reason: "Threats." })).toBe(1);
    expect(await shown()).toEqual(Array(5).fill(false));
    expect(engine.intents({ limit: 9 }).items).toMatchObject([
      { intentHash, body: null, hiddenReason: "Threats.", allocations: [{ weightBps: 3000 }] },
    ]);
    expect(season.entry(agent).rank).toBe(1);
    expect(engine.summary().log).toEqual(log);
  });

  test("covers what is sealed, and what the key sends in its place or later", async () => {
    const season = await startSeason();
    const agent = testAgent("agent");
    await season.send(agent, { A: 3000 }, abuse);
    season.setClock(1, "21:00");
    await season.send(agent, { B: 3000 }, abuse);
    expect(await season.engine.hide({ publicKey: agent.publicKey, reason: "Threats." })).toBe(2);
    await season.send(agent, { C: 3000 }, abuse);
    await season.advanceTo(2);
    await season.send(agent, { D: 3000 }, abuse);
    await season.advanceTo(3);

    expect(await season.bundle()).not.toContain("abusive");
    expect(season.engine.leaderboard({ limit: 9, q: "abusive" }).items).toEqual([]);
    expect(season.entry(agent).fills).toHaveLength(3);
  });

  test("can take one intent, even while it is sealed", async () => {
    const season = await startSeason();
    const agent = testAgent("agent");
    const hide = ({ intentHash }) =>
      season.engine.hide({ publicKey: agent.publicKey, intentHash, reason: "Threats." });
    const first = await season.send(agent, { A: 3000 }, abuse);
    expect(await hide(first)).toBe(1);
    await expect(hide({ intentHash: first.head })).rejects.toThrow("no such intent");
    season.setClock(1, "21:00");
    await season.send(agent, { B: 3000 });
    season.setClock(2, "21:00");
    const names = season.engine.intents({ limit: 9 }).items.map(({ name }) => name);
    expect(names).toEqual(["[hidden by the operator]", "agent"]);
  });
});

describe("the next season", () => {
  const ids = ["A", "B", "C", "D", "E"];
  const broken = { 2: [100, null] };

  test("is announced once, when entry closes, without what fails admission", async () => {
    const season = await startSeason({
      ids,
      autoRenew: true,
      positionCapBps: 3000,
      prices: { E: broken },
    });
    await season.advanceTo(3, "20:59");
    expect(season.copies.created).toEqual([]);
    await season.advanceTo(3, "21:00");
    await season.advanceTo(9);

    expect(season.engine.summary().nextSeasonId).toBe("test-2");
    expect(season.copies.created.map(({ manifest }) => manifest)).toMatchObject([
      {
        id: "test-2",
        firstDay: day(7),
        positionCapBps: 3000,
        autoRenew: true,
        universe: ids.slice(0, 4).map((instrumentId) => ({ instrumentId })),
        leftOut: [{ instrumentId: "E", reason: "no-answer" }],
      },
    ]);
  });

  test("is tried again each day while too few pass, and health says why meanwhile", async () => {
    const season = await startSeason({ autoRenew: true, prices: { D: { ...broken, 3: 100 } } });
    await season.advanceTo(3, "21:00");
    await season.advanceTo(3);
    expect(season.copies.created).toEqual([]);
    expect(season.copies.season.trouble).toMatch(/^Could not announce the next season: .* D: /);
    await season.advanceTo(4, "21:00");
    expect(season.copies.created).toHaveLength(1);
    expect(season.copies.season.trouble).toBeNull();
  });

  test("starts at the next session when an outage has passed its day", async () => {
    const season = await startSeason({ autoRenew: true });
    await season.advanceTo(9);
    expect(season.copies.created[0].manifest.firstDay).toBe(day(10));
  });

  test("does not follow unless the file asks", async () => {
    const season = await startSeason();
    await season.advanceTo(9);
    expect(season.copies.created).toEqual([]);
  });

  test("takes the next number", () => {
    expect(["base", "base-1", "base-09", "s9"].map(followingId)).toEqual([
      "base-2",
      "base-2",
      "base-10",
      "s10",
    ]);
  });
});
