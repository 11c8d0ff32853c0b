import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import { connectChain, readHead } from "../../devnet/chain/client.ts";
import { findRunningDemos } from "../../devnet/demo/remote-control.ts";
import { CAST } from "../../devnet/world/cast.ts";
import { STRANGERS } from "../../devnet/world/landmarks.ts";
import { DAY_MS } from "../../src/core/time.ts";
import { lastUseOfDemo } from "../support/world.ts";

const PATIENTLY = { timeout: 120_000, interval: 250 };

let demo;
beforeAll(async () => {
  demo = await lastUseOfDemo();
});

const get = async (path) => (await fetch(demo.url + path)).json();

test("the running demo mines a transaction that is sent to its chain", async () => {
  const base = connectChain(demo.base);
  const transfer = { from: CAST.quiet.wallet, to: STRANGERS.payee, value: 1n };
  const hash = await base.rpc("eth_sendTransaction", [transfer]);
  await expect
    .poll(() => base.rpc("eth_getTransactionReceipt", [hash]), PATIENTLY)
    .toMatchObject({ status: "0x1" });
});

test("advancing 30 days plays the open season out, and another is open", async () => {
  const before = Date.parse((await get("/v1/health")).time);
  const env = { ...process.env, PORT: String(demo.port) };
  const { stdout } = await promisify(execFile)(process.execPath, ["devnet/advance.ts", "30"], {
    env,
  });
  expect(stdout).toContain(`Season ${demo.openSeasonId} is closed`);

  const head = await readHead(connectChain(demo.base));
  expect(head.seconds * 1000).toBeGreaterThanOrEqual(before + 30 * DAY_MS - 2000);
  const { items } = await get(`/v1/arena/seasons/${demo.openSeasonId}/leaderboard`);
  expect(items[0].rank).toBe(1);
  expect((await get("/v1/arena/seasons")).items[0].status).toBe("open");
  expect((await get("/v1/health")).backlog.paused).toBe(false);
});

test("Ctrl-C stops the Worker, the chains and the stand-ins", async () => {
  process.kill(demo.pid, "SIGINT");
  const urls = [demo.url, demo.base.url, demo.ethereum.url, demo.sepolia.url, demo.standIns.ipfs];
  const stillAnswering = async () => {
    const tries = await Promise.allSettled(urls.map((url) => fetch(url, { method: "HEAD" })));
    return urls.filter((_, index) => tries[index].status === "fulfilled");
  };
  await expect.poll(stillAnswering, PATIENTLY).toEqual([]);
  expect(findRunningDemos().map(({ pid }) => pid)).not.toContain(demo.pid);
});
