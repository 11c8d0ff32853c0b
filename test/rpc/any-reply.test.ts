import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BudgetSpentError, UnavailableError } from "../../src/core/errors.ts";
import { tryCallAt } from "../../src/rpc/contract-call.ts";
import { readLogPages } from "../../src/rpc/logs.ts";
import { blockHeader, codeAt, parseBigint } from "../../src/rpc/requests.ts";
import { fakeNode, hurriedRuntime, nonces, range, readerOf, WALLET } from "./fake-node.ts";

/** Far more than any bounded retrying needs for these reads. */
const MAX_REQUESTS = 3000;

const phrases = fc.constantFrom(
  ...["batch", "rate limit", "range", "pruned", "header not found", "reverted", "too many logs"],
  ...["response too large", "method not found", "0", "1", "2", "99999999999999999999", "\u001b[2J"],
);
const error = fc.record({
  code: fc.oneof(fc.constantFrom(3, 35, 4444, -32005, -32600, -32601, -32602), fc.jsonValue()),
  message: fc.array(phrases, { maxLength: 3 }).map((words) => words.join(" ")),
  data: fc.jsonValue(),
});
const value = fc.oneof(
  fc.jsonValue(),
  fc.constantFrom(null, "0x", "0x0", `0x${"f".repeat(64)}`, [], [null], { toString: null }),
);
/** What is laid over an honest entry. */
const change = fc.oneof(
  fc.constant({}),
  fc.record({ result: value }),
  fc.record({ id: fc.oneof(fc.nat(3), value) }),
  fc.record({ error: fc.oneof(error, value) }),
);
const reply = fc.record({
  status: fc.constantFrom(200, 200, 200, 200, 200, 301, 400, 403, 413, 429, 500),
  retryAfter: fc.constantFrom("", "", "1", "-1", "1.2.3", "9".repeat(400), "Fri, 01 Jan 2100"),
  body: fc.oneof(
    { weight: 6, arbitrary: fc.record({ changes: fc.array(change, { minLength: 1 }) }) },
    fc.record({ raw: fc.uint8Array() }),
    fc.record({ raw: fc.json() }),
    fc.record({ raw: error.map((each) => JSON.stringify({ id: null, error: each })) }),
  ),
});

function respond({ status, retryAfter, body: { raw, changes } }, calls) {
  const entries = calls.map((call, index) => ({
    id: call.id,
    ...fakeNode(call),
    ...changes?.[index % changes.length],
  }));
  const headers = { "retry-after": retryAfter };
  return new Response(raw ?? JSON.stringify(entries), { status, headers });
}

const READS = [
  (reader) => reader.readAll(nonces(range(6))),
  (reader) => reader.readAll([blockHeader(3), blockHeader("finalized"), codeAt(WALLET, 3)]),
  (reader) => reader.read(tryCallAt({ to: WALLET, data: "0x", decode: parseBigint }, { block: 3 })),
  (reader) => Array.fromAsync(readLogPages(reader, { address: WALLET, fromBlock: 1, toBlock: 20 })),
];

test("whatever an endpoint replies, a read ends with an answer or a named cause", async () => {
  const seen = { answered: 0, refused: 0 };
  const replies = fc.array(reply, { minLength: 1, maxLength: 3 });
  const reads = fc.constantFrom(...READS);
  const property = fc.asyncProperty(replies, fc.nat(2), reads, async (script, honest, read) => {
    let requests = 0;
    const runtime = hurriedRuntime({
      async sleep(ms) {
        const untilMs = runtime.sleptMs + ms;
        await new Promise(setImmediate);
        runtime.sleptMs = Math.max(runtime.sleptMs, untilMs);
      },
      async fetch(_url, { body }) {
        const calls = [JSON.parse(body)].flat();
        requests += 1;
        // Honest answers at last, so that a loop without end fails the test and does not hang it.
        if (requests <= honest || requests > MAX_REQUESTS) {
          return Response.json(calls.map((call) => ({ id: call.id, ...fakeNode(call) })));
        }
        return respond(script[requests % script.length], calls);
      },
    });
    try {
      await read(readerOf(["http://127.0.0.1:1"], { runtime }));
      seen.answered += 1;
    } catch (thrown) {
      if (!(thrown instanceof UnavailableError || thrown instanceof BudgetSpentError)) throw thrown;
      expect(thrown.message).not.toMatch(/\p{Cc}|undefined|NaN/u);
      seen.refused += 1;
    }
    expect(requests).toBeLessThan(MAX_REQUESTS);
    expect(runtime.sleptMs).toBeLessThan(3_600_000);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
  expect(Math.min(seen.answered, seen.refused)).toBeGreaterThan(100);
});
