import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { cli } from "../support/cli.ts";
import { sharedWorld } from "../support/world.ts";

const FOLDER = mkdtempSync(join(tmpdir(), "trackrecord-diff-"));
const { wallet, plan } = CHARACTERS.drifter;

let endpoint;

beforeAll(async () => {
  endpoint = await startRpcProxy((await sharedWorld()).base.url);
});

afterAll(async () => {
  await endpoint?.stop();
  rmSync(FOLDER, { recursive: true });
});

function locally(baselines, url = endpoint.url) {
  const folders = ["--baselines", join(FOLDER, baselines), "--cache", join(FOLDER, "cache")];
  return cli(["diff", wallet, "--rpc", url, ...folders, "--json"]);
}

test("keeps one baseline of its own when several runs race", async () => {
  const runs = await Promise.all([1, 2, 3].map(() => locally("raced")));
  const diffs = runs.map(({ stdout }) => JSON.parse(stdout));
  const states = diffs.map(({ state }) => state);
  expect(states.sort()).toEqual(["baseline-created", "no-changes", "no-changes"]);
  expect(diffs[0].baseline.transactions).toBe(plan.callsAfter + 2);
  expect(runs[0].stderr).toContain("The baseline is your own");
});

test("never replaces a damaged baseline", async () => {
  await locally("damaged");
  const path = join(FOLDER, "damaged", "local", `${wallet}.json`);
  writeFileSync(path, "{");
  const { exitCode, stdout, stderr } = await locally("damaged");
  expect([exitCode, JSON.parse(stdout).state]).toEqual([1, "failed"]);
  expect(stderr).toContain(`${path} is damaged`);
  expect(readFileSync(path, "utf8")).toBe("{");
});

test("exits with 1 when the chain cannot be read", async () => {
  const broken = await startRpcProxy(endpoint.url, { fault: () => "wrong-chain" });
  const { exitCode, stdout } = await locally("unread", broken.url).finally(broken.stop);
  expect([exitCode, JSON.parse(stdout).state]).toEqual([1, "unavailable"]);
});

test.each([
  [["0x12"], /address/],
  [[`ethereum:${wallet}`], /Ethereum/],
  [[wallet, "--baselines", FOLDER], /--server cannot go with/],
])("exits with 2 when it is called wrongly (%#)", async (args, cause) => {
  const run = await cli(["diff", ...args, "--rpc", endpoint.url, "--server", endpoint.url]);
  expect(run).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringMatching(cause) });
});
