import { expect, test } from "vitest";
import { BudgetSpentError } from "../../src/core/errors.ts";
import { readLogPages } from "../../src/rpc/logs.ts";
import { MEBIBYTE } from "../../src/rpc/reply-sizes.ts";
import { nonceAt } from "../../src/rpc/requests.ts";
import { testRuntime } from "../support/runtime.ts";
import {
  callsTo,
  doubled,
  endpoint,
  fakeNode,
  HEAD,
  hurriedRuntime,
  nonces,
  range,
  readerOf,
  WALLET,
} from "./fake-node.ts";

const SHORTCUT = "ots_getTransactionBySenderAndNonce";
const shortcut = (nonce) => ({
  method: SHORTCUT,
  params: [WALLET, nonce],
  parse: () => "found",
  onUnsupported: () => "unsupported",
});

async function logBlocks(reader, toBlock) {
  const pages = await Array.fromAsync(
    readLogPages(reader, { address: WALLET, fromBlock: 1, toBlock }),
  );
  return pages.flatMap((page) => page.logs.map((log) => log.blockNumber));
}

test("an endpoint that never pushes back is not slowed, and gets at most 6 connections", async () => {
  const proxy = await endpoint({ latencyMs: 5 });
  const runtime = hurriedRuntime();
  const reader = readerOf([proxy], { runtime });
  expect(await reader.readAll(nonces(range(3000)))).toEqual(doubled(range(3000)));
  expect(runtime.sleptMs).toBe(0);
  expect(proxy.peakConnections).toBeLessThanOrEqual(6);
  expect(reader.cost()).toMatchObject({ calls: 3001, httpRequests: 31 });
});

test("reads that start together share a batch", async () => {
  const proxy = await endpoint();
  const reader = readerOf([proxy]);
  expect(await Promise.all(nonces([1, 2, 3]).map(reader.read))).toEqual([2, 4, 6]);
  expect(proxy.requests.map(({ calls }) => calls.length)).toEqual([1, 3]);
});

test.each([1, 3, 10])("a batch limit of %i is learned from one refusal", async (maxBatch) => {
  const proxy = await endpoint({ maxBatch });
  expect(await readerOf([proxy]).readAll(nonces(range(120)))).toEqual(doubled(range(120)));
  expect(proxy.requests.filter(({ calls }) => calls.length > maxBatch)).toHaveLength(1);
});

test("stated limits are kept to without a refusal", async () => {
  const proxy = await endpoint({ maxBatch: 4, maxLogBlocks: 70 });
  const reader = readerOf([`${proxy.url}#batch=4&logs=70`]);
  await reader.readAll(nonces(range(40)));
  expect(await logBlocks(reader, 140)).toHaveLength(20);
  expect(proxy.requests).toHaveLength(1 + 10 + 2);
});

test("Retry-After is obeyed", async () => {
  let count = 0;
  const proxy = await endpoint({
    fault: () => (count++ === 1 ? "throttled-retry-after" : undefined),
  });
  const runtime = hurriedRuntime();
  await readerOf([proxy], { runtime }).readAll(nonces([1]));
  expect(runtime.sleptMs).toBeGreaterThanOrEqual(1000);
  expect(proxy.requests).toHaveLength(3);
});

test.each([0.5, 5, 40])("a rate of %d a second is learned, and mostly used", async (rate) => {
  const served = [];
  let refused = 0;
  const runtime = hurriedRuntime({
    async fetch(_url, { body }) {
      const calls = [JSON.parse(body)].flat();
      const windowMs = Math.max(1000, 1000 / rate);
      const recent = served.filter((atMs) => atMs > runtime.sleptMs - windowMs).length;
      if (recent + calls.length > Math.max(1, rate)) {
        refused += 1;
        return new Response("", { status: 429 });
      }
      served.push(...calls.map(() => runtime.sleptMs));
      return Response.json(calls.map((call) => ({ id: call.id, ...fakeNode(call) })));
    },
  });
  const blocks = range(120 * rate);
  const reader = readerOf(["http://127.0.0.1"], { runtime });
  expect(await reader.readAll(nonces(blocks))).toEqual(doubled(blocks));
  expect(runtime.sleptMs).toBeLessThan(120_000 * 1.25);
  expect(refused).toBeLessThan(30);
});

test("stray refusals do not slow an endpoint that has no rate", async () => {
  let count = 0;
  const proxy = await endpoint({ fault: () => (count++ % 3 === 2 ? "throttled-429" : undefined) });
  const runtime = hurriedRuntime();
  const reader = readerOf([proxy], { runtime });
  for (const _ of range(20)) await reader.readAll(nonces(range(50)));
  expect(runtime.sleptMs).toBeLessThan(2000);
});

test("old state stops going to a pruned endpoint, and new state still does", async () => {
  const pruned = await endpoint({ oldestStateBlock: 1000 });
  const reader = readerOf([pruned, await endpoint()]);
  for (const block of [900, 10, 800, 2000]) await reader.read(nonceAt(WALLET, block));
  const asked = callsTo(pruned, "eth_getTransactionCount").map(({ params }) => Number(params[1]));
  expect(asked).toEqual([900, 2000]);
});

test("an unsupported shortcut costs one call, once", async () => {
  const proxy = await endpoint({ missingMethods: [SHORTCUT] });
  const reader = readerOf([proxy]);
  expect(await reader.readAll(range(500).map(shortcut))).toEqual(range(500).fill("unsupported"));
  expect(await reader.read(shortcut(1))).toBe("unsupported");
  expect(callsTo(proxy, SHORTCUT)).toHaveLength(1);
});

test("a shortcut goes to the endpoint that offers it", async () => {
  const reader = readerOf([await endpoint({ missingMethods: [SHORTCUT] }), await endpoint()]);
  expect(await reader.readAll(range(50).map(shortcut))).toEqual(range(50).fill("found"));
});

test("an outage is not taken for an unsupported shortcut", async () => {
  const reader = readerOf([await endpoint({ fault: () => "bad-gateway" })]);
  await expect(reader.read(shortcut(1))).rejects.toThrow("HTTP 502");
});

test("a log range is learned from one refusal", async () => {
  const proxy = await endpoint({ maxLogBlocks: 500 });
  expect(await logBlocks(readerOf([proxy]), HEAD)).toEqual(range(714).map((n) => 7 * n));
  expect(callsTo(proxy, "eth_getLogs")).toHaveLength(1 + 10);
});

test.each(["", "#batch=1"])(
  "logs past a node's head are refused, not left out (%s)",
  async (limit) => {
    const { url } = await endpoint();
    expect(await logBlocks(readerOf([url + limit]), HEAD)).toHaveLength(714);
    await expect(logBlocks(readerOf([url + limit]), HEAD + 7)).rejects.toThrow(
      "it is at block 5000",
    );
  },
);

test("an endpoint that serves no logs at all is named", async () => {
  const reader = readerOf([await endpoint({ maxLogBlocks: 0 })]);
  await expect(logBlocks(reader, 100)).rejects.toThrow("endpoint 1 refused the range of logs");
});

test("maxCalls is never passed, and what was paid for is heard", async () => {
  const reader = readerOf([await endpoint()], { maxCalls: 251 });
  const heard = [];
  const read = reader.readAll(nonces(range(1000)), (answer, index) => {
    heard[index] = answer;
  });
  await expect(read).rejects.toBeInstanceOf(BudgetSpentError);
  expect(reader.cost().calls).toBe(251);
  expect(heard).toEqual(doubled(range(250)));
});

test("maxMs ends a read that a rate would drag out", async () => {
  const reader = readerOf([`${(await endpoint()).url}#rate=5`], { maxMs: 3000 });
  await expect(reader.readAll(nonces(range(100)))).rejects.toBeInstanceOf(BudgetSpentError);
  expect(reader.cost().calls).toBeLessThanOrEqual(15);
});

test("one read's failure leaves another on the same reader alone", async () => {
  const reader = readerOf([await endpoint({ oldestStateBlock: 100 })]);
  const [old, recent] = await Promise.allSettled(nonces([5, 500]).map(reader.read));
  expect([old.status, recent.value]).toEqual(["rejected", 1000]);
});

/** Replies of `bytes` a call that stay in flight for a turn of the event loop. */
function largeReplies(bytes) {
  const filler = "0".repeat(bytes);
  const meter = { inFlight: 0, peak: 0 };
  const runtime = testRuntime({
    async fetch(_url, { body }) {
      const calls = [JSON.parse(body)].flat();
      if (calls[0].method === "eth_chainId") return Response.json({ id: 0, result: "0x2105" });
      meter.inFlight += calls.length * bytes;
      meter.peak = Math.max(meter.peak, meter.inFlight);
      await new Promise((resolve) => setTimeout(resolve, 2));
      meter.inFlight -= calls.length * bytes;
      return Response.json(calls.map(({ id }) => ({ id, result: filler })));
    },
  });
  return { meter, open: () => readerOf(["http://127.0.0.1"], { runtime }) };
}

const block = (expectedBytes) => ({
  method: "eth_getBlockByNumber",
  params: [],
  expectedBytes,
  parse: (result) => result.length,
});

test("ten readers of 1 MB blocks together keep at most 16 MiB in flight", async () => {
  const { meter, open } = largeReplies(1e6);
  const reads = range(10).map(() => open().readAll(range(8).map(() => block(1e6))));
  expect((await Promise.all(reads)).flat()).toEqual(range(80).fill(1e6));
  expect(meter.peak).toBeGreaterThan(4 * MEBIBYTE);
  expect(meter.peak).toBeLessThanOrEqual(16 * MEBIBYTE);
});

test("replies larger than expected are read in smaller batches, up to a limit", async () => {
  const blocks = range(4).map(() => block(1000));
  expect(await largeReplies(1e6).open().readAll(blocks)).toEqual(range(4).fill(1e6));
  await expect(
    largeReplies(17 * MEBIBYTE)
      .open()
      .read(block(1e6)),
  ).rejects.toThrow("too large");
});
