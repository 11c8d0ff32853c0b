import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../src/core/time.ts";
import { EndpointBudget } from "../../src/rpc/budget.ts";
import { budgetHealth } from "../../src/rpc/budget-health.ts";
import { endpointSchema } from "../../src/rpc/endpoint.ts";
import { failure } from "../../src/rpc/failure.ts";
import { LANES } from "../../src/rpc/reader.ts";

const START_MS = Date.UTC(2027, 0, 4, 18);
const NOTHING = { observations: [], unspentCalls: 0 };

function setUp(urls, options = {}) {
  const clock = { ms: START_MS };
  const endpoints = urls.map((url) => endpointSchema.parse(url));
  const runtime = { now: () => clock.ms, pacingMs: () => clock.ms };
  const budget = new EndpointBudget({ endpoints, runtime, ...options });
  return {
    clock,
    budget,
    lease(lane, calls) {
      const offers = urls.map((_, endpoint) => ({ endpoint, notBeforeMs: 0, callsAtOnce: calls }));
      return budget.lease({ lane, calls, offers }, NOTHING).lease;
    },
    see(seen) {
      const observation = { endpoint: 0, ageMs: 0, sent: 1, answered: 0, ...seen };
      return budget.report({ observations: [observation], unspentCalls: 0 });
    },
    health: (dailyCalls = 1000) =>
      budgetHealth({
        chainId: 8453,
        endpoints,
        dailyCalls,
        saved: budget.save(),
        pacingMs: clock.ms,
      }),
  };
}

test("no second ever holds more calls than the stated rate", async () => {
  const ask = fc.tuple(fc.nat(400), fc.constantFrom(...LANES), fc.integer({ min: 1, max: 60 }));
  const property = fc.property(
    fc.integer({ min: 1, max: 50 }),
    fc.array(ask, { minLength: 30 }),
    (rate, asks) => {
      const { clock, lease } = setUp([`http://a#rate=${rate}`]);
      const sent = [];
      for (const [pauseMs, lane, calls] of asks) {
        clock.ms += pauseMs;
        const reply = lease(lane, calls);
        if (reply.type === "granted") sent.push(...Array(reply.calls).fill(clock.ms));
        expect(sent.filter((atMs) => atMs >= clock.ms - 1000).length).toBeLessThanOrEqual(rate);
      }
      expect(sent.length).toBeGreaterThan(0);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test.each([
  ["people", "backlog"],
  ["closes", "people"],
  ["light", "people"],
])("once %s wait, %s cannot take the next second, though they ask first", (higher, lower) => {
  const { clock, lease } = setUp(["http://a#rate=10"]);
  // The backlog has had its share.
  lease("backlog", 10);
  clock.ms += 3000;
  expect(lease(lower, 100)).toMatchObject({ type: "granted", calls: 10 });
  clock.ms += lease(higher, 10).waitMs;
  expect(lease(lower, 100).type).toBe("wait");
  expect(lease(higher, 10)).toMatchObject({ type: "granted", calls: 10 });
  clock.ms += lease(lower, 100).waitMs;
  expect(lease(lower, 100).type).toBe("granted");
});

test.each([0.5, 5, 50])(
  "at %d calls a second, the backlog keeps a fifth however much people ask",
  (rate) => {
    const { clock, lease } = setUp([`http://a#rate=${rate}`]);
    const readers = ["light", "people", "backlog"].map((lane) => ({ lane, askAtMs: 0, calls: 0 }));
    for (; clock.ms < START_MS + 10 * MINUTE_MS; clock.ms += 10) {
      for (const reader of readers.filter(({ askAtMs }) => askAtMs <= clock.ms)) {
        const { calls = 0, waitMs = 0 } = lease(reader.lane, 10);
        reader.calls += calls;
        reader.askAtMs = clock.ms + waitMs;
      }
    }
    const [light, , backlog] = readers.map(({ calls }) => calls / (600 * rate));
    expect(backlog).toBeGreaterThan(0.14);
    expect(backlog).toBeLessThan(0.25);
    expect(light).toBeGreaterThan(0.55);
  },
);

test("work spills to the next endpoint when the first is busy or down", () => {
  const { lease, see } = setUp(["http://a#rate=10", "http://b#rate=10", "http://c"]);
  see({ endpoint: 1, failure: failure("unreachable") });
  expect([lease("backlog", 50).endpoint, lease("backlog", 50).endpoint]).toEqual([0, 2]);
});

test("the daily budget stops the backlog, then people, and never closes", () => {
  const { clock, lease, budget, health } = setUp(["http://a"], { dailyCalls: 1000 });
  expect(lease("backlog", 900).calls).toBe(800);
  expect(lease("backlog", 1)).toEqual({ type: "spent", retryAfterMs: 6 * HOUR_MS });
  expect(health()).toMatchObject({
    state: "degraded",
    detail: expect.stringContaining("800 calls"),
  });
  expect(lease("people", 900).calls).toBe(200);
  expect(lease("people", 1).type).toBe("spent");
  expect(health()).toMatchObject({
    state: "failing",
    detail: expect.stringContaining("every grade"),
  });
  budget.report({ observations: [], unspentCalls: 5 });
  expect(lease("people", 900).calls).toBe(5);
  expect(lease("closes", 900).calls).toBe(900);
  clock.ms += 6 * HOUR_MS;
  expect(lease("backlog", 10).calls).toBe(10);
});

test("limits follow their endpoint through a restart and a reordering, and are forgotten in time", () => {
  const before = setUp(["http://a/secret-key", "http://b"]);
  before.see({ learned: { batch: 3, shortcuts: { "state-override": false } } });
  const json = JSON.stringify(before.budget.save());
  expect(json).not.toContain("secret-key");

  const after = setUp(["http://b", "http://a/secret-key"], { saved: JSON.parse(json) });
  const [first, second] = after.budget.report(NOTHING);
  expect([first.batch, second.batch, second.shortcuts]).toEqual([
    100,
    3,
    { "state-override": false },
  ]);
  after.clock.ms += DAY_MS;
  expect(after.budget.report(NOTHING)[1].batch).toBe(100);
});

test("health is degraded by one outage, and fails when every endpoint stays down", () => {
  const { clock, see, health } = setUp(["http://a", "http://b"]);
  expect(health()).toEqual({ name: "rpc:base", state: "ok", detail: "0 calls today, of 1,000." });
  see({ endpoint: 0, failure: failure("denied") });
  see({ endpoint: 1, failure: failure("timeout") });
  expect(health().state).toBe("degraded");
  clock.ms += 16 * MINUTE_MS;
  expect(health()).toMatchObject({
    state: "failing",
    detail: expect.stringContaining("Endpoint 1 denied"),
  });
  see({ endpoint: 1, answered: 1 });
  expect(health().state).toBe("degraded");
});

test("a spare endpoint that failed once does not degrade health for ever", () => {
  const { clock, see, health } = setUp(["http://a", "http://b"]);
  see({ endpoint: 1, failure: failure("unreachable") });
  clock.ms += 2 * HOUR_MS;
  expect(health()).toMatchObject({
    state: "ok",
    detail: expect.stringContaining("Endpoint 2 could not be reached when it was last asked."),
  });
  see({ endpoint: 1, failure: failure("unreachable") });
  expect(health().state).toBe("degraded");
});
