import { afterAll, expect, onTestFinished, test } from "vitest";
import { addressOf, ETHER, fund } from "../../devnet/chain/accounts.ts";
import { mineBlock } from "../../devnet/chain/mine.ts";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { ATTESTER_LABEL } from "../../devnet/world/set-up-chains.ts";
import { createApi } from "../../src/api/app.ts";
import { closeMs } from "../../src/arena/rules/calendar.ts";
import { HOUR_MS, MINUTE_MS } from "../../src/core/time.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { tasks } from "../../src/storage/schema/service.ts";
import { eventually } from "../support/wait.ts";
import { forkWorld } from "../support/world.ts";

const API_KEY = "Pr0viderKey";
const world = await forkWorld();
// A provider that refuses each call, and repeats the key as it does.
const refuser = await startRpcProxy(() => ({
  error: { code: -32000, message: `no account has ${API_KEY}` },
}));
const settings = {
  ...world.settings,
  CENSUS_SCOPE: "off",
  ETHEREUM_RPC_URLS: `${refuser.url}/v2/${API_KEY}`,
  ADDRESS_LISTS: `scams=${Object.values(world.standIns.lists)[0]}?key=${API_KEY}`,
};
let nowMs = world.presentSeconds * 1000;
const logged = [];
const shown = [];
const worker = await startWorker({
  settings,
  clock: { nowMs, frozen: true },
  onLog: (line) => logged.push(line),
});
afterAll(() => Promise.all([worker.stop(), refuser.stop(), world.stop()]));

async function send(path, body) {
  const headers = { authorization: `Bearer ${settings.ADMIN_TOKEN}` };
  const reply = await worker.fetch(path, body && { method: "POST", headers, body });
  shown.push(await reply.text());
  return { status: reply.status, body: JSON.parse(shown.at(-1)) };
}

async function moveTo(epochMs, { cron = true } = {}) {
  nowMs = epochMs;
  await worker.setClock({ nowMs, frozen: true });
  if (cron) await worker.cron();
}

/** `expected` holds a pattern for each failing part's detail. */
async function expectFailing(expected) {
  const { status, body } = await send("/v1/health?strict");
  const failing = [...body.sources, body.attester].filter(({ state }) => state === "failing");
  expect(failing.map(({ name }) => name)).toEqual(Object.keys(expected));
  for (const { name, detail } of failing) expect(detail).toMatch(expected[name]);
  expect(status).toBe(failing.length > 0 ? 503 : 200);
  expect((await send("/v1/health")).status).toBe(200);
}

test("strict health fails once cron has been silent for ten minutes", async () => {
  await worker.cron();
  await moveTo(nowMs + 10 * MINUTE_MS - 1, { cron: false });
  await expectFailing({});
  await moveTo(nowMs + 1, { cron: false });
  await expectFailing({ cron: /It last ran at/ });
  await worker.cron();
  await expectFailing({});
});

test("the error of a task that no longer runs is dropped", async () => {
  const names = async () => (await send("/v1/health")).body.sources.map(({ name }) => name);
  const row = { name: "retired", startedAt: nowMs, notBefore: nowMs, error: "It failed." };
  await worker.db.insert(tasks).values(row);
  expect(await names()).toContain("task:retired");
  await moveTo(nowMs + 10 * MINUTE_MS);
  expect(await names()).not.toContain("task:retired");
});

test("it fails while the attester is under its reserve", async () => {
  await fund(world.sepolia, [addressOf(ATTESTER_LABEL)], ETHER / 20n);
  await moveTo(nowMs + HOUR_MS);
  await expectFailing({ attester: /holds 0.05 Sepolia ETH, under its reserve of 0.5/ });
  await fund(world.sepolia, [addressOf(ATTESTER_LABEL)]);
  await moveTo(nowMs + HOUR_MS);
  await expectFailing({});
});

test("it fails while a close is over an hour late", async () => {
  const file = { id: "late", universe: world.universe.slice(0, 4) };
  const { body: season } = await send("/v1/admin/seasons", JSON.stringify(file));
  const dueMs = closeMs(season.lastCloseDate) + 24 * HOUR_MS;
  await moveTo(dueMs + HOUR_MS);
  await expectFailing({});
  await moveTo(dueMs + HOUR_MS + MINUTE_MS);
  await expectFailing({ "season:late": /The close of .* is overdue/ });
  await mineBlock(world.base, [], nowMs / 1000);
  await moveTo(nowMs + 10 * MINUTE_MS);
  await expectFailing({});
  await send("/v1/admin/seasons/late/void", '{"reason":"It has served."}');
});

test("it fails once a list has not loaded for 48 hours", async () => {
  await send("/v1/admin/lists/refresh", "{}");
  world.down.add("lists");
  await moveTo(nowMs + 48 * HOUR_MS);
  await expectFailing({ "list:scams": /^Stale: .*The last refresh failed/ });
  world.down.clear();
  await moveTo(nowMs + MINUTE_MS);
  await expectFailing({});
});

test.each([
  [7_999_999_999, 200],
  [8_000_000_000, 503],
])("with a database of %i bytes, it answers %i", async (bytes, status) => {
  const sized = { bind: () => sized, run: async () => ({ meta: { size_after: bytes } }) };
  const prepare = (sql) => (sql === "select 1" ? sized : worker.d1.prepare(sql));
  const reply = await createApi().request("/v1/health?strict", undefined, {
    db: openDatabase({ prepare }),
    runtime: { now: () => nowMs },
    network: "local",
    sourceHealth: async () => [],
    attesterHealth: async () => ({ name: "attester", state: "off", detail: "" }),
  });
  expect([reply.status, (await reply.json()).backlog.paused]).toEqual([status, status === 503]);
});

test("each log line is one JSON event, and no line or reply holds a secret", async () => {
  const { body: job } = await send(`/v1/wallets/ethereum/${CHARACTERS.quiet.wallet}`, "{}");
  expect(job).toMatchObject({ state: "queued" });
  await eventually(async () => (await send(job.url)).body.error);
  await send("/v1/health");
  await eventually(() => logged.some((line) => line.includes("no account has")));

  const events = logged.map((line) => JSON.parse(line));
  expect(events).toContainEqual(expect.objectContaining({ level: "warn", event: "list-failed" }));
  for (const { level, event } of events) {
    expect(`${level} ${event}`).toMatch(/^(info|warn|error) [a-z-]+$/);
  }
  const { ADMIN_TOKEN, ARENA_KEY, ATTESTER_KEY } = settings;
  const secrets = [API_KEY, ADMIN_TOKEN, ARENA_KEY.slice(2), ATTESTER_KEY.slice(2), refuser.url];
  for (const secret of secrets) expect([...logged, ...shown].join("\n")).not.toContain(secret);
});

test("a Worker with a bad setting names it in each reply", async () => {
  const misconfigured = await startWorker({ settings: { ...settings, ARENA_KEY: "hunter2" } });
  onTestFinished(() => misconfigured.stop());
  const reply = await misconfigured.fetch("/v1/health");
  expect(reply.status).toBe(503);
  expect((await reply.json()).detail).toContain("ARENA_KEY must be 64 hex digits");
});
