import { expect, onTestFinished, test } from "vitest";
import { keyOf } from "../../devnet/chain/accounts.ts";
import { bundleWorker } from "../../devnet/worker/bundle.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { ADMIN_TOKEN } from "../../devnet/world/description.ts";
import { ATTESTER_LABEL } from "../../devnet/world/set-up-chains.ts";
import { quietSettings } from "../support/small-chain.ts";

const DEPLOYED = "workers/index.ts";
const DEMO_TRACES = [
  // esbuild heads each module with its path.
  "// devnet/",
  "/__devnet",
  "trackrecord local chain:",
  ADMIN_TOKEN,
  ...["arena", ATTESTER_LABEL].map((label) => keyOf(label).slice(2)),
];

async function tracesIn(entry) {
  const script = await bundleWorker(entry);
  return DEMO_TRACES.filter((trace) => script.includes(trace));
}

test("the deployed bundle has nothing of the demo, whose own bundle does", async () => {
  expect(await tracesIn(DEPLOYED)).toEqual([]);
  expect(await tracesIn("devnet/worker/entry.ts")).toContain("// devnet/");
});

test("its clock cannot be set, and it has no key or token of its own", async () => {
  const settings = quietSettings({ base: { url: "http://127.0.0.1:1" } });
  const worker = await startWorker({ entry: DEPLOYED, settings });
  onTestFinished(() => worker.stop());
  const before = Date.now();
  const post = { method: "POST", headers: { authorization: `Bearer ${ADMIN_TOKEN}` } };
  expect((await worker.fetch("/__devnet/clock", { ...post, body: '{"nowMs":0}' })).status).toBe(
    404,
  );
  expect((await worker.fetch("/v1/admin/jobs/retry", post)).status).toBe(401);

  const { time, sources, attester } = await (await worker.fetch("/v1/health")).json();
  expect(Date.parse(time)).toBeGreaterThanOrEqual(before - 1000);
  expect(sources).toContainEqual({ name: "arena", state: "off", detail: "No ARENA_KEY is set." });
  expect(attester.state).toBe("off");
});
