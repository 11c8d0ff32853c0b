import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { intentBody, postIntent, testAgent } from "../../support/intents.ts";
import { startArena } from "../../support/live-season.ts";

const HELD = { WETH: 3000 };
const member = testAgent("member");
let arena;
let season;

beforeAll(async () => {
  arena = await startArena({ settings: { ATTESTER_KEY: "" } });
  season = (await arena.admin("", arena.seasonFile({ id: "door" }))).body;
});

afterAll(() => arena?.stop());

const post = (signed, client) => arena.post("door", signed, client);
const check = (signed) => postIntent(arena.worker, "/v1/arena/seasons/door/intents/check", signed);
const signText = (edit) => member.signBytes(edit(JSON.stringify(intentBody(season, HELD))));
const signWith = (changes) => member.intent(season, HELD, changes);

async function readAll(path) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await arena.get(`/seasons/door/${path}&cursor=${cursor}`);
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

describe("before the first deadline", () => {
  /** With R the identity and S zero, a signature holds for the identity key on any message. */
  const forgedFor = (publicKey) => ({
    ...signWith({}),
    publicKey,
    signature: `01${"00".repeat(63)}`,
  });

  test.each([
    [400, "malformed", "not acceptable JSON", () => signText((text) => text.slice(1))],
    [
      400,
      "malformed",
      '"name" appears twice',
      () => signText((text) => `{"name":"x",${text.slice(1)}`),
    ],
    [400, "malformed", "deeper than 16", () => signText(() => "[".repeat(17) + "]".repeat(17))],
    [
      400,
      "malformed",
      "not UTF-8",
      () => signText((text) => Buffer.from(`\ufeff${text}`, "utf16le")),
    ],
    [400, "malformed", "leverage", () => signWith({ leverage: 2 })],
    [400, "malformed", "x-agent-signature", () => ({ ...signWith({}), signature: "0x12" })],
    [401, "bad-signature", "does not match", () => ({ ...signWith({}), body: signWith({}).body })],
    [
      401,
      "bad-signature",
      "does not match",
      () => ({ ...signWith({}), publicKey: `02${"00".repeat(31)}` }),
    ],
    [401, "bad-signature", "small-order", () => forgedFor(`01${"00".repeat(31)}`)],
    [401, "bad-signature", "small-order", () => forgedFor(`ee${"ff".repeat(30)}7f`)],
    [409, "wrong-session", "The next session is", () => signWith({ session: arena.day(2) })],
    [409, "wrong-manifest", "another season", () => signWith({ manifestHash: "ab".repeat(32) })],
    [413, "too-large", "64 KiB", () => signText((text) => text.padEnd(64 * 1024 + 1))],
    [
      422,
      "non-compliant",
      '"risk-free" promises',
      () => signWith({ declined: "All else, as this is risk-free." }),
    ],
  ])("%i %s: %s", async (status, code, detail, sign) => {
    const expected = { status, body: { code, detail: expect.stringContaining(detail) } };
    const reply = await post(sign());
    expect(reply).toMatchObject(expected);
    expect(reply.headers.get("content-type")).toBe("application/problem+json");
    expect(await check(sign())).toMatchObject(expected);
    expect((await arena.get(`/seasons/door/entries/${member.publicKey}`)).status).toBe(404);
  });

  test("422 lists every violation", async () => {
    const { body } = await post(
      member.intent(season, { WETH: 9000, DOGE: 2000 }, { blindSpots: "None." }),
    );
    expect(body.errors.map(({ field }) => field)).toEqual([
      "allocations[0].weightBps",
      "allocations[1].instrumentId",
      "allocations",
      "blindSpots",
    ]);
  });

  test("403 not-admitted, where a season lists its keys", async () => {
    const file = arena.seasonFile({ id: "listed", admission: [member.publicKey] });
    const { body: listed } = await arena.admin("", file);
    const stranger = await arena.post("listed", testAgent("stranger").intent(listed, HELD));
    expect(stranger).toMatchObject({ status: 403, body: { code: "not-admitted" } });
    expect((await arena.post("listed", member.intent(listed, HELD))).status).toBe(201);
  });

  test("404 for a season that does not exist", async () => {
    expect((await arena.post("nowhere", signWith({}))).status).toBe(404);
  });

  test("409 stale-sequence: an older intent cannot be replayed over a newer one", async () => {
    const agent = testAgent("revising");
    const [older, newer] = [1, 5].map((sequence) => agent.intent(season, HELD, { sequence }));
    expect((await post(older)).status).toBe(201);
    const { body: receipt } = await post(newer);
    expect(await post(older)).toMatchObject({
      status: 409,
      body: { code: "stale-sequence", lowestSequence: 6 },
    });
    expect(await post(newer)).toMatchObject({ status: 200, body: receipt });
  });

  test("429 once a client has sent 120 in a minute", async () => {
    const unsigned = { ...signWith({}), body: "{}" };
    const replies = [];
    // The minute may turn once during the test, which starts the count again.
    while (replies.length <= 240 && replies.at(-1)?.status !== 429) {
      replies.push(await post(unsigned, "198.51.100.7"));
    }
    expect(replies.length).toBeGreaterThan(120);
    expect(replies.at(-1).headers.get("retry-after")).toBe("60");
  });
});

describe("across the first deadline", () => {
  const keeper = testAgent("keeper");
  const secrets = ["Sealed name", "2718", "Sealed reasoning"];
  const secret = { name: secrets[0], declined: `${secrets[2]}, in enough characters.` };
  const crowd = Array.from({ length: 200 }, (_, index) => testAgent(`crowd ${index}`));
  let kept;

  async function readEveryRoute() {
    const under = ["", "/closes?from=2100-01-01", "/leaderboard", "/intents", "/log", "/bundle"];
    const paths = [
      ...[...under, `/entries/${keeper.publicKey}`].map((path) => `/v1/arena/seasons/door${path}`),
      `/v1/arena/seasons/door/intents?publicKey=${keeper.publicKey}&status=published`,
      `/v1/arena/agents/${keeper.publicKey}`,
      "/v1/arena/seasons",
    ];
    const replies = await Promise.all(paths.map((path) => arena.worker.fetch(path)));
    expect(replies.map(({ status }) => status)).toEqual(paths.map(() => 200));
    const pages = ["/v1/health", "/", "/arena", "/arena/door"].map((path) =>
      arena.worker.fetch(path),
    );
    const all = [...replies, ...(await Promise.all(pages))];
    return (await Promise.all(all.map((reply) => reply.text()))).join("\n");
  }
  const secretsIn = (text) =>
    secrets.filter((each) => new RegExp(`\\b${each}\\b(?!\\.)`).test(text));

  test("1 ms before it an intent is accepted, and no route shows what is sealed", async () => {
    await arena.setClock(1, "20:59:59.999");
    await post(keeper.intent(season, HELD, { declined: "Replaced reasoning that nobody sees." }));
    const text = JSON.stringify({ ...intentBody(season, { cbBTC: 2718 }), ...secret, sequence: 2 });
    kept = keeper.signBytes(`\ufeff${text}`.padEnd(64 * 1024 - 2));
    const reply = await post(kept);
    expect(reply).toMatchObject({
      status: 201,
      body: { receivedAt: `${arena.day(1)}T20:59:59.999Z` },
    });

    const shown = await readEveryRoute();
    expect(shown).toContain(reply.body.intentHash);
    expect(secretsIn(shown)).toEqual([]);
    expect(shown).not.toContain(kept.signature.slice(2));
  });

  test("each of 200 intents sent at once is either published or refused as late", async () => {
    const signed = crowd.map((agent) => agent.intent(season, HELD));
    // The clock turns once the first is in, and the last is sent after that, so both sides are met.
    const inFlight = signed.slice(0, -1).map((each) => post(each));
    await Promise.race(inFlight);
    await arena.setClock(1, "21:00");
    const replies = await Promise.all([...inFlight, post(signed.at(-1))]);

    const accepted = replies
      .filter(({ status }) => status === 201)
      .map(({ body }) => body.intentHash);
    const late = replies.filter(({ body }) => body.code === "late");
    expect(accepted.length + late.length).toBe(200);
    expect(Math.min(accepted.length, late.length)).toBeGreaterThan(0);
    const published = await readAll(`intents?status=published&session=${arena.day(1)}`);
    const ofCrowd = published.filter(({ name }) => name.startsWith("crowd"));
    expect(ofCrowd.map(({ intentHash }) => intentHash).sort()).toEqual(accepted.sort());

    const log = await readAll("log?limit=100");
    const publication = log.findIndex(({ event }) => event.kind === "publication");
    expect(log[publication].event.count).toBe(published.length);
    expect(
      log
        .slice(publication)
        .filter(({ event }) => event.kind === "intent" && event.session === arena.day(1)),
    ).toEqual([]);
  });

  test("at it and 1 ms after, an intent is late, but a repeat still gets its receipt", async () => {
    for (const time of ["21:00:00.000", "21:00:00.001"]) {
      await arena.setClock(1, time);
      expect(await post(signWith({}))).toMatchObject({ status: 409, body: { code: "late" } });
      expect((await post(kept)).status).toBe(200);
    }
  });

  test("what was sealed now shows, byte for byte, and what was replaced never does", async () => {
    const shown = await readEveryRoute();
    expect(secretsIn(shown)).toEqual(secrets);
    expect(shown).not.toContain("Replaced reasoning");
    const [replaced, published] = await readAll(`intents?publicKey=${keeper.publicKey}`);
    expect(replaced.status).toBe("replaced");
    expect(Buffer.from(published.body).equals(kept.body)).toBe(true);
  });
});

test("409 entry-closed from the third deadline, for new keys only", async () => {
  await arena.setClock(3, "20:59:59.999");
  expect((await post(signWith({ session: arena.day(3) }))).status).toBe(201);
  await arena.setClock(3, "21:00");
  const session = arena.day(4);
  const latecomer = await post(testAgent("latecomer").intent(season, HELD, { session }));
  expect(latecomer).toMatchObject({ status: 409, body: { code: "entry-closed" } });
  expect((await post(signWith({ session }))).status).toBe(201);
});
