import { systemRuntime } from "../../src/core/runtime.ts";
import { seededRandom } from "../../src/core/seeded-random.ts";

/** A runtime with a calendar that the test moves, seeded jitter, and a log that it can read. */
export function testRuntime(overrides = {}) {
  const runtime = {
    ...systemRuntime,
    nowMs: Date.UTC(2027, 0, 4),
    logs: [],
    now: () => runtime.nowMs,
    random: seededRandom("test"),
    log: (level, event, fields) => runtime.logs.push({ level, event, ...fields }),
    async fetch(url, init) {
      if (new URL(url).hostname !== "127.0.0.1") throw new Error("Tests use loopback only");
      return fetch(url, init);
    },
    ...overrides,
  };
  return runtime;
}
