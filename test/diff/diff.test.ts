import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getAddress } from "viem";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { addressOf, authorize } from "../../devnet/chain/accounts.ts";
import { mineBlock, sentBy } from "../../devnet/chain/mine.ts";
import { deployServices, useService } from "../../devnet/contracts/services.ts";
import { approve, deployTokens, UNLIMITED, usdcOn } from "../../devnet/contracts/tokens.ts";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { createMemoryHistoryCache } from "../../src/chain/history/cache.ts";
import { openLocalReader } from "../../src/chain/rpc/local-reader.ts";
import { blockHeader } from "../../src/chain/rpc/requests.ts";
import { BudgetSpentError } from "../../src/core/errors.ts";
import { createDiffJob } from "../../src/diff/job.ts";
import { readSnapshot } from "../../src/diff/read-snapshot.ts";
import { renderDiff } from "../../src/diff/render-text.ts";
import { findLastCheck, saveReading } from "../../src/diff/store.ts";
import { diffSchema } from "../../src/protocol/diff.ts";
import { cli } from "../support/cli.ts";
import { testRuntime } from "../support/runtime.ts";
import { quietSettings, START_SECONDS, startSmallChain } from "../support/small-chain.ts";

const FOLDER = mkdtempSync(join(tmpdir(), "trackrecord-diff-"));
const DAY = 86_400;
const USDC = usdcOn(8453);
const WALLETS = [
  "drifter",
  "steady",
  "half more",
  "fading",
  "quiet",
  "busy",
  "unlucky",
  "racer",
].map(addressOf);
const [DRIFTER, STEADY, HALF_MORE, FADING, QUIET, BUSY, UNLUCKY, RACER] = WALLETS;
const [KEPT, DROPPED, ADDED] = ["kept", "dropped", "added"].map(addressOf);
const [WIDENED, REVOKED, AGED, FRIEND, DELEGATED] = [
  "widened",
  "revoked",
  "aged",
  "friend",
  "delegated",
].map(addressOf);

const uses = (service, count) => Array(count).fill(useService(service, "work"));
const pays = (to, count) => Array(count).fill({ to, value: 1n, gas: 50_000n });

let chain, endpoint, worker;
let nowSeconds = START_SECONDS;
const replies = [];

beforeAll(async () => {
  chain = await startSmallChain(8453, WALLETS);
  await deployServices(chain, [KEPT, DROPPED, ADDED]);
  await deployTokens(chain, [USDC]);
  endpoint = await startRpcProxy(chain.url);
  worker = await startWorker({ settings: quietSettings({ base: endpoint }) });

  const authorizationList = [
    await authorize("delegated", { chainId: 8453, delegate: KEPT, nonce: 0 }),
  ];
  await mineOnDay(1, [
    ...sentBy(
      DRIFTER,
      [WIDENED, REVOKED, AGED].map((spender) => approve(USDC, spender, 5n)),
    ),
    ...sentBy(DRIFTER, [...uses(KEPT, 4), ...uses(DROPPED, 3)]),
    ...[STEADY, HALF_MORE, FADING, UNLUCKY, RACER].flatMap((from) => sentBy(from, uses(KEPT, 10))),
    ...sentBy(QUIET, uses(KEPT, 8)),
    { from: QUIET, to: FRIEND, authorizationList },
  ]);
});

afterAll(async () => {
  await Promise.all([worker?.stop(), endpoint?.stop(), chain?.stop()]);
  rmSync(FOLDER, { recursive: true });
});

async function passSeconds(seconds) {
  nowSeconds += seconds;
  await worker.setClock({ nowMs: nowSeconds * 1000, frozen: true });
}

async function mineOnDay(day, transactions) {
  await passSeconds(START_SECONDS + day * DAY - nowSeconds);
  await mineBlock(chain, transactions, nowSeconds);
}

async function call(method, address) {
  const reply = await worker.fetch(`/v1/diff/${address}`, { method });
  const body = await reply.json();
  if (reply.ok) replies.push(body);
  return { status: reply.status, body };
}

const until = (condition) => vi.waitUntil(condition, { timeout: 150_000, interval: 25 });

async function settled(address) {
  return await until(async () => {
    const { status, body } = await call("GET", address);
    return status === 200 && !body.job && diffSchema.parse(body);
  });
}

async function check(address) {
  await call("POST", address);
  return settled(address);
}

/** Sees a check through its failed first try and the retry. */
async function checkFailing(address) {
  const { url } = (await call("POST", address)).body;
  await until(async () => (await (await worker.fetch(url)).json()).attempts > 0);
  await passSeconds(30);
  await worker.cron();
  return settled(address);
}

const rowsOf = async (table, address) =>
  (await worker.d1.prepare(`select * from ${table} where address = ?`).bind(address).all()).results;

describe("a first check", () => {
  test("is not made by GET, nor for an address on another chain", async () => {
    expect((await call("GET", DRIFTER)).body.code).toBe("not-found");
    expect((await call("POST", `ethereum:${DRIFTER}`)).body.code).toBe("malformed");
    expect(await rowsOf("jobs", DRIFTER)).toEqual([]);
  });

  test("of nine transactions, or of a contract, stores no baseline", async () => {
    const insufficient = { state: "insufficient-data", message: "Insufficient data for baseline" };
    expect(await check(QUIET)).toMatchObject({ ...insufficient, baseline: null, notes: [] });
    expect(await check(KEPT)).toMatchObject({
      ...insufficient,
      notes: ["This address is a contract, and sends no transactions itself."],
    });
  });

  test("asked twenty times at once is one job, one baseline and one answer", async () => {
    await Promise.all(Array.from({ length: 20 }, () => call("POST", DRIFTER)));
    const diff = await settled(DRIFTER);
    expect(diff).toMatchObject({
      state: "baseline-created",
      message:
        "Baseline created: 10 transactions in 30 days (0.33 a day, rising), 3 contracts called, 3 approvals seen, low gas use.",
    });
    expect(await rowsOf("diff_baselines", DRIFTER)).toHaveLength(1);

    await passSeconds(59);
    expect(await call("POST", DRIFTER)).toEqual({ status: 200, body: diff });
    await passSeconds(1);
    endpoint.requests.length = 0;
    expect(await check(DRIFTER)).toMatchObject({
      state: "no-changes",
      message: "No changes detected",
    });
    const asked = endpoint.requests.flatMap(({ calls }) => calls);
    expect(asked.filter(({ method }) => /Receipt|TransactionBy/.test(method))).toEqual([]);
  });

  test("that races another in the database has one winner, whose baseline both see", async () => {
    const reader = openLocalReader({ chainId: 8453, urls: [chain.url], runtime: testRuntime() });
    const pinned = await reader.read(blockHeader("finalized"));
    const snapshot = await readSnapshot(
      { reader, cache: createMemoryHistoryCache() },
      RACER,
      pinned,
    );
    const racers = Array.from({ length: 20 }, (_, index) =>
      saveReading(
        worker.db,
        { address: RACER, jobId: `${index}` },
        { ...snapshot, transactions: 10 + index },
        0,
      ),
    );
    await Promise.all(racers);
    const [winner] = await rowsOf("diff_baselines", RACER);
    expect((await findLastCheck(worker.db, RACER)).baseline.transactions).toBe(
      10 + Number(winner.job_id),
    );
  });

  test("that fails halfway stores nothing, and the next one starts afresh", async () => {
    endpoint.behaviour.fault = (calls) =>
      calls.some(({ method }) => /Receipt/.test(method)) ? "internal-error" : undefined;
    expect(await checkFailing(UNLUCKY)).toMatchObject({
      state: "unavailable",
      message: "Data unavailable. Try again later.",
      changes: null,
    });
    expect(await rowsOf("diff_baselines", UNLUCKY)).toEqual([]);
    endpoint.behaviour.fault = undefined;
    await passSeconds(3600);
    expect((await check(UNLUCKY)).state).toBe("baseline-created");
  });

  test("that the database cannot store has failed, and leaves no baseline", async () => {
    await worker.d1.exec(
      "create trigger broken before insert on diff_checks when new.outcome = 'read' begin select raise(abort, 'disk'); end",
    );
    const diff = await checkFailing(FADING);
    await worker.d1.exec("drop trigger broken");
    expect(diff).toMatchObject({ state: "failed", message: "Unable to generate diff." });
    expect(await rowsOf("diff_baselines", FADING)).toEqual([]);
  });
});

test.each([
  "update diff_baselines set snapshot = '{}'",
  "delete from diff_baselines",
  `insert or replace into diff_baselines values ('${DRIFTER}', 'x', '{}')`,
  "insert or replace into diff_baselines (rowid, address, job_id, snapshot) values (1, 'x', 'x', '{}')",
  `insert into diff_baselines values ('${DRIFTER}', 'x', '{}') on conflict do update set job_id = 'x'`,
])("the database refuses a change to a baseline (%#)", async (statement) => {
  await expect(worker.d1.prepare(statement).run()).rejects.toThrow("A baseline is never changed");
});

describe("a later check", () => {
  beforeAll(async () => {
    await passSeconds(60);
    for (const wallet of [STEADY, HALF_MORE, FADING]) await check(wallet);
    await mineOnDay(40, [
      ...sentBy(DRIFTER, [approve(USDC, WIDENED, UNLIMITED), approve(USDC, REVOKED, 0n)]),
      ...sentBy(DRIFTER, [
        ...uses(KEPT, 10),
        ...uses(ADDED, 4),
        ...pays(FRIEND, 2),
        ...pays(DELEGATED, 2),
      ]),
      ...sentBy(STEADY, uses(KEPT, 10)),
      ...sentBy(HALF_MORE, uses(KEPT, 15)),
      ...sentBy(FADING, uses(ADDED, 9)),
    ]);
  });

  test("shows exactly what changed", async () => {
    const diff = await check(getAddress(DRIFTER));
    const token = { address: USDC.address, name: "USDC" };
    const unnamed = (address) => ({ address, name: null });
    expect(diff.state).toBe("changes");
    expect(diff.changes).toEqual({
      newContracts: [unnamed(ADDED)],
      droppedContracts: [unnamed(DROPPED)],
      approvals: [
        { change: "revoked", token, spender: unnamed(REVOKED), from: "limited", to: "revoked" },
        { change: "widened", token, spender: unnamed(WIDENED), from: "limited", to: "unlimited" },
      ],
      volume: { fromPerDay: 0.33, toPerDay: 0.67, percent: 100 },
    });
    expect(diff.message).toBe(
      "Since the baseline: 1 new contract, 1 contract no longer called, 2 approval changes, daily volume up 100%.",
    );
    expect(renderDiff(diff)).toContain(
      `Widened from limited to unlimited: USDC for ${getAddress(WIDENED)}`,
    );
  });

  test("shows nothing for half as many again, and compares nothing under ten", async () => {
    expect((await check(HALF_MORE)).state).toBe("no-changes");
    expect(await check(FADING)).toMatchObject({
      state: "minimal-activity",
      message: "Minimal activity (insufficient data for meaningful diff)",
      changes: null,
    });
  });

  test("goes on in its next turn without asking for any recipient's code twice", async () => {
    const runtime = testRuntime({ now: () => (nowSeconds + 60) * 1000 });
    const real = openLocalReader({ chainId: 8453, urls: [chain.url], runtime });
    const asked = [];
    async function oneCodeATurn(requests, onAnswer) {
      if (requests[0]?.method !== "eth_getCode") return real.readAll(requests, onAnswer);
      asked.push(requests[0].params[0]);
      const answers = await real.readAll(requests.slice(0, 1), onAnswer);
      if (requests.length > 1) throw new BudgetSpentError("The turn is over");
      return answers;
    }
    const reader = { ...real, readAll: oneCodeATurn };
    const turn = {
      id: "resumed",
      address: DRIFTER,
      reader,
      remember: (make) => make(),
      reportProgress() {},
    };
    const job = createDiffJob(worker.db, runtime);
    for (let turns = 0; turns < 4; turns++)
      await expect(job.run(turn)).rejects.toThrow(BudgetSpentError);
    await job.run(turn);

    expect(asked).toEqual([USDC.address, KEPT, ADDED, FRIEND, DELEGATED]);
    expect((await findLastCheck(worker.db, DRIFTER)).snapshot.contracts).toEqual([
      KEPT,
      ADDED,
      USDC.address,
    ]);
    expect(await rowsOf("diff_code_reads", DRIFTER)).toEqual([]);
  });

  test("of a steady wallet shows no change in volume when it passes the cut at 1,000", async () => {
    const hundred = sentBy(BUSY, pays(FRIEND, 100));
    for (let day = 43; day <= 70; day += 3) await mineOnDay(day, hundred);
    expect((await check(BUSY)).baseline).toMatchObject({ transactions: 1000, daysCovered: 30 });

    await mineOnDay(73, hundred);
    const diff = await check(BUSY);
    expect(diff).toMatchObject({
      state: "no-changes",
      current: { transactions: 1000, daysCovered: 27 },
    });
  });

  test("notes a baseline past twelve months", async () => {
    await mineOnDay(400, sentBy(STEADY, uses(KEPT, 10)));
    expect(await check(STEADY)).toMatchObject({
      message: "No changes detected",
      notes: ["Note: Baseline is 13 months old. Changes may reflect normal evolution."],
    });
  });
});

describe("trackrecord diff", () => {
  const locally = (address, url = chain.url) =>
    cli(["diff", address, "--rpc", url, "--baselines", FOLDER, "--no-cache", "--json"]);

  test("waits for a server's new check, and says whose baseline it is", async () => {
    const { exitCode, stdout, stderr } = await cli([
      "diff",
      `base:${DRIFTER}`,
      "--server",
      worker.url,
    ]);
    expect(exitCode).toBe(0);
    expect(stdout).toContain("Minimal activity (insufficient data for meaningful diff)");
    expect(stderr).toContain("shared by everyone");
  });

  test("keeps one baseline of its own when several runs race, and never replaces it", async () => {
    const runs = await Promise.all([1, 2, 3].map(() => locally(STEADY)));
    const states = runs.map(({ stdout }) => JSON.parse(stdout).state);
    expect(states.sort()).toEqual(["baseline-created", "no-changes", "no-changes"]);
    expect(runs[0].stderr).toContain("The baseline is your own");

    const path = join(FOLDER, "local", `${STEADY}.json`);
    writeFileSync(path, "{");
    const damaged = await locally(STEADY);
    expect(damaged).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining(`${path} is damaged`),
    });
    expect(JSON.parse(damaged.stdout).state).toBe("failed");
    expect(readFileSync(path, "utf8")).toBe("{");
  });

  test("exits with 1 when the chain cannot be read, and with 2 when it is called wrongly", async () => {
    endpoint.behaviour.fault = () => "wrong-chain";
    const { exitCode, stdout } = await locally(STEADY, endpoint.url);
    expect([exitCode, JSON.parse(stdout).state]).toEqual([1, "unavailable"]);

    for (const args of [["0x12"], [`ethereum:${STEADY}`], [STEADY, "--rpc", chain.url]]) {
      expect((await cli(["diff", ...args, "--server", worker.url])).exitCode).toBe(2);
    }
  });
});

test("no reply, in JSON or as text, holds a hash, a time, a price, a counterparty or a verdict", () => {
  const diffs = replies.filter((reply) => reply.disclaimer);
  expect(new Set(diffs.map((diff) => diff.state)).size).toBe(7);

  const forbidden = [
    /0x[0-9a-f]{64}|hash/i,
    /\d\d:\d\d|\b\d{10}(\d{3})?\b|block/i,
    /price|wei\b/i,
    /score|grade|flag|rating|alert|warn|risk|safe|danger|suspic|malicious|scam|trust|threat/i,
    /\b(good|bad|better|worse|should|recommend\w*|careful|unusual|anomal\w+|compromised)\b/i,
    new RegExp(`${FRIEND}|${DELEGATED}`, "i"),
  ];
  for (const diff of diffs) expect(renderDiff(diff)).toContain("This shows change, not risk.");
  for (const shown of [
    ...replies.map((reply) => JSON.stringify(reply)),
    ...diffs.map(renderDiff),
  ]) {
    const rest = shown
      .replace("not risk", "")
      .replace(/[0-9a-f-]{36}"/g, (id) => (id.includes("-") ? "" : id));
    for (const pattern of forbidden) expect(rest).not.toMatch(pattern);
  }
});
