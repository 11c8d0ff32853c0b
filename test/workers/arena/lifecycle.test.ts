// One story, in order: two seasons played on workerd, with closes from the local chain's pools.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { verifyReceipt } from "../../../src/protocol/arena/receipt.ts";
import { cli } from "../../support/cli.ts";
import { testAgent } from "../../support/intents.ts";
import { startArena } from "../../support/live-season.ts";
import { eventually } from "../../support/wait.ts";

const SEASON = "/seasons/story";
const folder = mkdtempSync(join(tmpdir(), "arena-"));
const receipts = [];
const agent = testAgent("steady");
let arena;
let curlKey;

beforeAll(async () => {
  arena = await startArena({ storage: join(folder, "storage") });
  const file = arena.seasonFile({ id: "story", days: 4, autoRenew: true });
  expect(await arena.admin("", file)).toMatchObject({ status: 201, body: { status: "open" } });
});

afterAll(async () => {
  await arena?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const entryOf = (publicKey) => arena.get(`${SEASON}/entries/${publicKey}`);

async function send(sender, weights) {
  const signed = sender.intent(await arena.get(SEASON), weights);
  const { status, body } = await arena.post("story", signed);
  expect(status).toBe(201);
  receipts.push(body);
  return { signed, receipt: body };
}

test("the commands of docs/entering-with-curl.md enter the season, sealed", async () => {
  await arena.advanceTo(1, "20:30");
  const page = readFileSync("docs/entering-with-curl.md", "utf8");
  const script = [...page.matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block).join("");
  const env = { PATH: process.env.PATH, SERVER: arena.worker.url };
  const { stdout } = await promisify(execFile)("sh", ["-ec", script], { cwd: folder, env });

  const receipt = JSON.parse(readFileSync(join(folder, "receipt.json"), "utf8"));
  const sent = readFileSync(join(folder, "intent.json"));
  const intentHash = `0x${createHash("sha256").update(sent).digest("hex")}`;
  expect(receipt).toMatchObject({ seasonId: "story", session: arena.day(1), intentHash });
  const shown = JSON.parse(stdout.slice(stdout.lastIndexOf('{"seasonId"')));
  expect(shown).toMatchObject({ sealed: { intentHash }, name: null, weights: [] });
  receipts.push(receipt);
  curlKey = receipt.publicKey;
});

test("a restart before the deadline loses no receipt", async () => {
  const { signed, receipt } = await send(agent, { cbBTC: 3000 });
  await arena.restart();
  expect(await arena.post("story", signed)).toMatchObject({ status: 200, body: receipt });
});

test("the deadline publishes the very bytes that were signed", async () => {
  await arena.advanceTo(1, "21:00");
  await arena.restart();
  const { items } = await arena.get(`${SEASON}/intents?publicKey=${curlKey}`);
  const body = readFileSync(join(folder, "intent.json"), "utf8");
  expect(items).toMatchObject([{ status: "published", name: "my-agent", body }]);
  expect(await entryOf(curlKey)).toMatchObject({
    sealed: null,
    waiting: { expired: false },
    fills: [],
  });
});

test("the close fills it, once, however many wake the season", async () => {
  await arena.mine(1, "22:30");
  await arena.setClock(1, "22:30");
  const object = (await arena.worker.miniflare.getDurableObjectNamespace("SEASON")).getByName(
    "story",
  );
  await Promise.all([object.advance(), arena.worker.cron(), object.advance()]);
  await arena.restart();
  await arena.worker.cron();

  const day = arena.day(1);
  const [close] = (await arena.get(`${SEASON}/closes?instrumentId=WETH&from=${day}`)).items;
  const quantity = String((30_000n * 10n ** 36n) / BigInt(close.price));
  expect(await entryOf(curlKey)).toMatchObject({
    fills: [{ date: day, holdings: [{ instrumentId: "WETH", quantity }] }],
    marks: [{ date: day, valueCents: 10_000_000 }],
  });
});

test("cron wakes a season that slept through a close, and a later intent does not fill there", async () => {
  await arena.mine(3, "12:00");
  await arena.setClock(3, "12:00");
  const health = async () => await (await arena.worker.fetch("/v1/health")).text();
  expect(await health()).toContain(`The close of ${arena.day(2)}T22:00:00.000Z is overdue`);
  await send(agent, { WETH: 3000 });

  await arena.worker.cron();
  expect(await health()).toContain(`Closes are published through ${arena.day(2)}`);
  await arena.advanceTo(3);
  const { fills } = await entryOf(agent.publicKey);
  expect(fills.map(({ date }) => date)).toEqual([arena.day(1), arena.day(3)]);
});

test("the next season follows by itself", async () => {
  expect(await arena.get(SEASON)).toMatchObject({ status: "running", nextSeasonId: "story-2" });
  const { items } = await arena.get("/seasons?status=open");
  expect(items).toMatchObject([{ id: "story-2", firstDay: arena.day(5) }]);
  expect((await arena.post("story-2", agent.intent(items[0], { WETH: 2000 }))).status).toBe(201);
});

test("the last close ranks it beside the house, with one mark a day", async () => {
  await arena.advanceTo(4);
  const { items } = await arena.get(`${SEASON}/leaderboard`);
  expect(items.map(({ name }) => name).sort()).toEqual([
    "control",
    "my-agent",
    "reversion",
    "risk-parity",
    "steady",
    "trend",
  ]);
  for (const { marks } of items)
    expect(marks.map(({ date }) => date)).toEqual([1, 2, 3, 4].map(arena.day));
  const { rank, points, percentile } = await entryOf(curlKey);
  const ahead = items.filter((item) => item.rank !== null && item.points > points);
  expect(rank).toBe(ahead.length + 1);
  expect(percentile).toBeTypeOf("number");
});

test("every receipt is signed by the arena, and stands in the log", async () => {
  const { arenaKey } = await arena.get(SEASON);
  const { items } = await arena.get(`${SEASON}/log`);
  expect(receipts).toHaveLength(3);
  for (const receipt of receipts) {
    const { head, intentHash } = receipt;
    expect(items[receipt.position]).toMatchObject({ head, event: { intentHash } });
    expect(await verifyReceipt(receipt, arenaKey)).toBe(true);
    expect(await verifyReceipt({ ...receipt, position: 0 }, arenaKey)).toBe(false);
  }
});

test("the receipt that curl saved proves its intent to the verifier", async () => {
  const { exitCode, stdout } = await cli([
    ...["verify", "season", `${arena.worker.url}/arena/story`],
    ...["--rpc", arena.world.base.url, "--receipt", join(folder, "receipt.json")],
  ]);
  expect(stdout).toMatch(/receipts +passed .* was published on.*\n +chain +passed/);
  expect(exitCode).toBe(0);
});

test("the season shows each attested head's UID and transaction", async () => {
  const heads = await eventually(async () => {
    await arena.worker.cron();
    const season = await arena.get(SEASON);
    return season.heads.every(({ attestation }) => attestation) && season.heads;
  });
  expect(heads.map(({ kind }) => kind)).toEqual(["deadline", "deadline", "deadline", "freeze"]);
  for (const { head, attestation } of heads) {
    const { rpc } = arena.world.sepolia;
    const { logs } = await rpc("eth_getTransactionReceipt", [attestation.txHash]);
    expect(logs.map(({ data }) => data)).toContain(attestation.uid);
    expect((await rpc("eth_getTransactionByHash", [attestation.txHash])).input).toContain(
      head.slice(2),
    );
  }
});

test("a career counts closed seasons, and shows a figure from the 32nd", async () => {
  const career = () => arena.get(`/agents/${agent.publicKey}`);
  const { rank, scoreBps } = await entryOf(agent.publicKey);
  expect(await career()).toMatchObject({
    name: "steady",
    closedSeasons: 1,
    figure: null,
    seasons: [{ seasonId: "story", rank, scoreBps, controlScoreBps: expect.any(Number) }],
    currentSeasonIds: ["story-2"],
  });
  expect(await arena.get(`/agents/${testAgent("nobody").publicKey}`)).toMatchObject({
    status: 404,
  });

  const addEarlier = (first, last) =>
    arena.worker.d1
      .prepare(
        `with recursive earlier (n) as (select ?1 union all select n + 1 from earlier where n < ?2)
         insert into season_results select public_key, 'earlier-' || n, name, is_house, from_date,
           '2020-01-01', field_size, rank, score_bps + 32, percentile, control_score_bps
         from season_results, earlier where public_key = ?3 and season_id = 'story'`,
      )
      .bind(first, last, agent.publicKey)
      .run();
  await addEarlier(1, 30);
  expect(await career()).toMatchObject({ closedSeasons: 31, figure: null, controlFigure: null });
  await addEarlier(31, 31);
  expect(await career()).toMatchObject({
    figure: { seasons: 32, meanScoreBps: scoreBps + 31 },
    controlFigure: { seasons: 32 },
  });
});
