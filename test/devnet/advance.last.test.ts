// A builder's first minutes, in order: the commands that `npm start` printed, and then Ctrl-C.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { connectChain, readHead } from "../../devnet/chain/client.ts";
import { findRunningDemos } from "../../devnet/demo/remote-control.ts";
import { STRANGERS } from "../../devnet/world/addresses.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { DAY_MS } from "../../src/core/time.ts";
import { cli } from "../support/cli.ts";
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";
import { eventually } from "../support/wait.ts";
import { lastUseOfDemo } from "../support/world.ts";

let demo;
beforeAll(async () => {
  demo = await lastUseOfDemo();
});

const get = async (path) => (await fetch(demo.url + path)).json();

function runPrinted(command, ...moreArguments) {
  const [, line] = new RegExp(`npm run -s cli -- (${command}.*)`).exec(demo.output);
  return cli([...line.split(" "), ...moreArguments]);
}

test("it showed its progress, logged no error, and said that it is a local chain", () => {
  expect(demo.output).toMatch(/day 10 of 30.*^Ready: http:\/\/127\.0\.0\.1:\d+$.*local chain/ms);
  expect(demo.output).not.toContain('"level":"error"');
});

test("the printed grade command gives the hash that the Worker published", async () => {
  const { stdout } = await runPrinted("grade", "--json");
  const { reportHash, report } = JSON.parse(stdout);
  expect((await get(`/v1/wallets/base/${report.wallet}`)).reportHash).toBe(reportHash);
});

test("it mines a transaction that is sent to its chain", async () => {
  const base = connectChain(demo.base);
  const transfer = { from: CHARACTERS.quiet.wallet, to: STRANGERS.payee, value: 1n };
  const hash = await base.rpc("eth_sendTransaction", [transfer]);
  const receipt = await eventually(() => base.rpc("eth_getTransactionReceipt", [hash]));
  expect(receipt.status).toBe("0x1");
});

test("the printed submit and advance commands end with the builder's agent ranked", async () => {
  const folder = newFolder();
  const keyFile = join(folder, "agent-key.pem");
  const { publicKey } = JSON.parse((await runPrinted("keygen", keyFile, "--json")).stdout);
  const submitted = await runPrinted("submit", "--key", keyFile, "--receipts", folder);
  expect(submitted).toMatchObject({ exitCode: 0, stderr: "" });

  const beforeMs = Date.parse((await get("/v1/health")).time);
  const [, PORT, days] = /PORT=(\d+) npm run advance -- (\d+)/.exec(demo.output);
  const { stdout } = await run(process.execPath, ["devnet/advance.ts", days], { env: { PORT } });

  const { items } = await get(`/v1/arena/seasons/${demo.openSeasonId}/leaderboard`);
  const { rank, scoreBps } = items.find((item) => item.publicKey === publicKey);
  expect(stdout).toContain(`Season ${demo.openSeasonId} is closed`);
  expect(stdout).toMatch(new RegExp(`^ +${rank} +${scoreBps} bps +my-agent$`, "m"));
  expect(stdout).toMatch(/Season local-3 is open.*\n {2}It is ranked in 30 days/);

  const head = await readHead(connectChain(demo.base));
  expect(head.seconds * 1000).toBeGreaterThanOrEqual(beforeMs + 30 * DAY_MS - 2000);
  expect((await fetch(`${demo.url}/v1/health?strict`)).status).toBe(200);
});

test("Ctrl-C stops the Worker, the chains and the stand-ins", async () => {
  process.kill(demo.pid, "SIGINT");
  const urls = [demo.url, demo.base.url, demo.ethereum.url, demo.sepolia.url, demo.standIns.ipfs];
  const stillAnswering = async () => {
    const tries = await Promise.allSettled(urls.map((url) => fetch(url, { method: "HEAD" })));
    return urls.filter((_, index) => tries[index].status === "fulfilled");
  };
  await expect.poll(stillAnswering, { timeout: 120_000 }).toEqual([]);
  expect(findRunningDemos().map(({ pid }) => pid)).not.toContain(demo.pid);
});
