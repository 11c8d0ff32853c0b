import { describe, expect, test } from "vitest";
import { verifySeason } from "../../../src/arena/verify/verify-season.ts";
import { testAgent } from "../../support/intents.ts";
import { dumpStorage, startSeason } from "../../support/season.ts";

const HELD = { A: 3000 };
const CLIENT = "192.0.2.1";
const CAREER = { isEstablished: true, link: null };

const linkTo = (digit, grade = "A") => ({
  isEstablished: true,
  link: { agentId: `erc8004:8453:${digit}`, wallet: `0x${String(digit).repeat(40)}`, grade },
});

function agentWith(season, name, credentials) {
  const agent = testAgent(name);
  season.outside.credentials.set(agent.publicKey, credentials);
  return agent;
}

const setSeats = ({ sql }, seats) =>
  sql.query("update progress set json = json_patch(json, ?)", JSON.stringify({ seats }));

const outcomeOf = (reply) => reply.code ?? "accepted";

describe("one client", () => {
  test("enters the season's number of new keys, and as many established ones", async () => {
    const season = await startSeason({ keysPerClient: 2 });
    const send = async (agent, weights = HELD, client = CLIENT) =>
      outcomeOf(await season.send(agent, weights, {}, client));
    const [first, second, third] = ["first", "second", "third"].map(testAgent);

    expect(await send(first, { A: 9000 })).toBe("non-compliant");
    expect([await send(first), await send(first), await send(second, {})]).toEqual(
      Array(3).fill("accepted"),
    );
    expect(await send(third)).toBe("not-admitted");
    expect(await send(second)).toBe("accepted");
    expect(await send(third, HELD, "192.0.2.2")).toBe("accepted");

    const veterans = [1, 2, 3].map((number) => agentWith(season, `veteran ${number}`, CAREER));
    const outcomes = [];
    for (const veteran of veterans) outcomes.push(await send(veteran));
    expect(outcomes).toEqual(["accepted", "accepted", "not-admitted"]);
  });

  test("leaves no address in storage, and no hash of one once entry has closed", async () => {
    const season = await startSeason();
    await season.send(testAgent("agent"), HELD, {}, CLIENT);
    expect(dumpStorage(season.sql)).not.toContain(CLIENT);
    expect(season.sql.query("select * from clients")).toHaveLength(1);
    await season.advanceTo(3);
    expect(season.sql.query("select * from clients")).toEqual([]);
  });

  test("is not limited in a season that lists its keys", async () => {
    const agents = ["first", "second"].map(testAgent);
    const admission = agents.map(({ publicKey }) => publicKey);
    const season = await startSeason({ keysPerClient: 1, reservedSeats: 10_000, admission });
    for (const agent of agents) {
      expect(outcomeOf(await season.send(agent, HELD, {}, CLIENT))).toBe("accepted");
    }
  });
});

describe("seats", () => {
  test("a tenth are kept for keys with a career or a link", async () => {
    const season = await startSeason();
    setSeats(season, { newcomer: 8995, established: 999 });
    expect(outcomeOf(await season.send(testAgent("last new"), HELD))).toBe("accepted");
    expect(await season.send(testAgent("one more"), HELD)).toMatchObject({
      code: "season-full",
      detail: expect.stringContaining("kept for keys with a career"),
    });
    const [veteran, late] = ["veteran", "late"].map((name) => agentWith(season, name, CAREER));
    expect(outcomeOf(await season.send(veteran, HELD))).toBe("accepted");
    expect(outcomeOf(await season.send(late, HELD))).toBe("season-full");
  });

  test("abstainers hold none, and are bounded apart", async () => {
    const season = await startSeason({ reservedSeats: 9995 });
    setSeats(season, { abstainer: 998 });
    const [shy, bold, other] = ["shy", "bold", "other"].map(testAgent);
    const outcomes = [];
    const steps = [
      [shy, {}, "accepted"],
      [bold, HELD, "accepted"],
      // The one seat for new keys is taken, until its holder replaces its intent with an abstention.
      [shy, HELD, "season-full"],
      [bold, {}, "accepted"],
      [other, {}, "season-full"],
      [other, HELD, "accepted"],
      [other, {}, "season-full"],
    ];
    for (const [agent, weights] of steps) {
      outcomes.push(outcomeOf(await season.send(agent, weights)));
    }
    expect(outcomes).toEqual(steps.map((step) => step[2]));

    await season.advanceTo(1, "20:30");
    await season.advanceTo(6);
    expect(season.engine.summary().entryCount).toBe(3 + 4);
    expect((await verifySeason([Buffer.from(await season.bundle())])).ok).toBe(true);
  });

  test("a key enters while D1 is down, as one without credentials", async () => {
    const season = await startSeason();
    const agent = agentWith(season, "linked", linkTo(1));
    season.outside.down.add("d1");
    expect(outcomeOf(await season.send(agent, HELD))).toBe("accepted");
    expect(season.entry(agent).link).toBeNull();
  });
});

test("a barred key is refused, here and in the next season, until the bar is lifted", async () => {
  const season = await startSeason({ autoRenew: true });
  const [inside, outside] = ["inside", "outside"].map(testAgent);
  await season.send(inside, HELD);
  for (const { publicKey } of [inside, outside]) season.engine.bar({ publicKey, reason: "Spam" });
  for (const agent of [inside, outside]) {
    expect(await season.send(agent, HELD)).toMatchObject({
      code: "not-admitted",
      detail: "The operator has barred this key: Spam",
    });
  }
  season.engine.bar({ publicKey: outside.publicKey, reason: null });
  expect(outcomeOf(await season.send(outside, HELD))).toBe("accepted");

  await season.advanceTo(6);
  expect(season.entry(inside)).toMatchObject({ barredReason: "Spam", rank: 1 });
  expect(season.copies.created[0].bars).toEqual([{ publicKey: inside.publicKey, reason: "Spam" }]);
  const [{ publicKey }] = season.engine.summary().houseAgents;
  expect(() => season.engine.bar({ publicKey, reason: "No" })).toThrow("house agent");
});

test("the linked view has each wallet's first key, with its rank in the whole field", async () => {
  const season = await startSeason({ days: 3, prices: { A: { 2: 120 }, B: { 2: 110 } } });
  const late = testAgent("linked afterwards");
  await season.send(agentWith(season, "first key", linkTo(1)), { C: 3000 });
  await season.send(agentWith(season, "second key", linkTo(1)), { A: 3500 });
  await season.send(agentWith(season, "other wallet", linkTo(2, "B")), { B: 3000 });
  await season.send(late, { A: 2000 });
  season.outside.credentials.set(late.publicKey, linkTo(3));
  await season.send(late, { A: 3000 });
  await season.advanceTo(3);

  const first = season.engine.leaderboard({ limit: 1, linked: "true" });
  const second = season.engine.leaderboard({ limit: 1, linked: "true", cursor: first.nextCursor });
  expect([...first.items, ...second.items]).toMatchObject([
    { name: "other wallet", rank: 3, link: { grade: "B" } },
    { name: "first key", rank: 4, link: { grade: "A" } },
  ]);
  expect(second.nextCursor).toBeNull();
});
