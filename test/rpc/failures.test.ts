import { describe, expect, test } from "vitest";
import { RPC_FAULTS } from "../../devnet/faults/rpc-faults.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { seededRandom } from "../../src/core/seeded-random.ts";
import { endpointSchema } from "../../src/rpc/endpoint.ts";
import { classifyRefusal } from "../../src/rpc/failure.ts";
import { readLogPages } from "../../src/rpc/logs.ts";
import { postBatch } from "../../src/rpc/post-batch.ts";
import { blockHeader } from "../../src/rpc/requests.ts";
import {
  doubled,
  endpoint,
  fakeNode,
  hurriedRuntime,
  nonces,
  range,
  readerOf,
  WALLET,
} from "./fake-node.ts";

// A hang takes real time, and has its own test.
const FAULTS = Object.keys(RPC_FAULTS).filter((fault) => fault !== "hang");

async function expectRightAnswers(reader) {
  expect(await reader.readAll(nonces(range(40)))).toEqual(doubled(range(40)));
  const headers = await reader.readAll(range(3).map(blockHeader));
  expect(headers.map((header) => header.timestamp)).toEqual([1, 2, 3]);
  const blocks = [];
  for await (const page of readLogPages(reader, { address: WALLET, fromBlock: 1, toBlock: 1400 })) {
    blocks.push(...page.logs.map((log) => log.blockNumber));
  }
  expect(blocks).toEqual(range(200).map((n) => 7 * n));
}

describe.each(FAULTS)("%s", (fault) => {
  test("on every request of the first endpoint, the second one answers", async () => {
    await expectRightAnswers(readerOf([await endpoint({ fault: () => fault }), await endpoint()]));
  });

  test("on every other request of the only endpoint, retries answer", async () => {
    let count = 0;
    const flaky = await endpoint({ fault: () => (count++ % 2 === 1 ? fault : undefined) });
    await expectRightAnswers(readerOf([flaky]));
  });
});

test.each(range(5))("a seeded mix of every fault changes no answer (seed %i)", async (seed) => {
  const random = seededRandom(seed);
  const fault = () => (random() < 0.25 ? FAULTS[Math.floor(random() * FAULTS.length)] : undefined);
  await expectRightAnswers(readerOf([await endpoint({ fault }), await endpoint({ fault })]));
});

test.each([
  ["pruned-403", /endpoint 1 has no state that old.*archive.*HTTP 403/],
  ["pruned-trie", /endpoint 1 has no state that old/],
  ["lagging", /endpoint 1 lacks the block/],
  ["html-page", /an HTML page came in place of JSON/],
  ["bad-gateway", /HTTP 502/],
  ["throttled-429", /endpoint 1 is rate limiting \(HTTP 429\)/],
  ["wrong-chain", /its chain id is 10, not 8453/],
  ["internal-error", /internal error/],
])("with only %s, the read is refused and the cause named", async (fault, cause) => {
  const reader = readerOf([await endpoint({ fault: () => fault })]);
  const error = await reader.readAll(nonces(range(3))).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UnavailableError);
  expect(error.source).toBe("rpc:base");
  expect(error.message).toMatch(cause);
});

test("a dead endpoint is given up after seconds of back-off, however much is asked", async () => {
  const dead = await endpoint({ fault: () => "reset" });
  const runtime = hurriedRuntime();
  const read = readerOf([dead], { runtime }).readAll(nonces(range(5000)));
  await expect(read).rejects.toThrow("endpoint 1 could not be reached");
  expect(runtime.sleptMs).toBeLessThan(5000);
  expect(dead.requests).toHaveLength(6);
});

test("a request that is never answered times out", async () => {
  const { url } = await endpoint({ fault: () => "hang" });
  const limits = { timeoutMs: 50, maxBytes: 1000 };
  const reply = await postBatch(hurriedRuntime(), endpointSchema.parse(url), nonces([1]), limits);
  expect(reply.outcomes[0].failure.kind).toBe("timeout");
});

test("an endpoint on the wrong chain is asked nothing else", async () => {
  const wrong = await endpoint({ fault: () => "wrong-chain" });
  await expectRightAnswers(readerOf([wrong, await endpoint()]));
  expect(wrong.requests.flatMap(({ calls }) => calls.map((call) => call.method))).toEqual([
    "eth_chainId",
  ]);
});

test("an error never shows the URL or a key, even when the endpoint repeats them", async () => {
  const message = "key s3cretKey for hunter22 at https://node.example/v2/s3cretKey\u001b[2J t0ken";
  const echo = (call) =>
    call.method === "eth_chainId" ? fakeNode(call) : { error: { code: -32000, message } };
  const proxy = await endpoint({}, echo);
  const url = `${proxy.url.replace("//", "//me:hunter22@")}/v2/s3cretKey?key=t0ken`;
  const error = await readerOf([url])
    .readAll(nonces([1]))
    .catch((thrown) => thrown);
  expect(error.message).toContain("endpoint 1 answered with an error (code -32000, key … for …");
  expect(error.message).not.toMatch(/s3cret|hunter|t0ken|example|127\.0/);
  expect(error.message).not.toContain("\u001b");
  expect(proxy.requests[0].headers.authorization).toBe(`Basic ${btoa("me:hunter22")}`);
});

test.each([
  ["eth_call", 3, "execution reverted: rate limit of the archive batch", "reverted"],
  ["eth_call", -32003, "out of gas: gas required exceeds: 5000000", "reverted"],
  ["eth_call", -32603, "EVM error InvalidFEOpcode", "reverted"],
  ["eth_call", -32000, "execution aborted (timeout = 5s)", "rejected"],
  ["eth_call", -32602, "invalid params", "rejected"],
  ["eth_call", 31, "Batch of more than 3 requests are not allowed", "batch-too-large"],
  ["eth_call", -32005, "limit exceeded", "throttled"],
  ["eth_getLogs", -32005, "query returned more than 10000 results", "reply-too-large"],
  ["eth_getLogs", -32005, "block range is too wide", "log-range"],
  ["eth_getLogs", -32602, "block range extends beyond current head block", "lagging"],
  ["eth_getLogs", -32602, "Archive requests require a personal token", "pruned"],
])("%s refused with %i, %s: %s", (method, code, message, kind) => {
  const request = { method, logRange: method === "eth_getLogs" ? {} : undefined };
  const refusal = { status: 200, error: { code, message }, request, batchSize: 5 };
  expect(classifyRefusal(refusal).kind).toBe(kind);
});
