import { describe, expect, test } from "vitest";
import { emptyCaches, gradeBy } from "../../bench/rpc/routes.ts";
import { planOf } from "../../bench/rpc/scenario.ts";
import { createSyntheticChain } from "../../bench/rpc/synthetic-chain.ts";
import { WALLET_SHAPES } from "../../bench/rpc/wallet-shapes.ts";
import { probeTargets, TARGETS } from "../../bench/targets.ts";
import { directReader } from "./support.ts";

const readerOf = (scenario) =>
  directReader(createSyntheticChain(planOf({ blockMs: 2000, ...scenario })));

/** Finding one block among 300 takes 8.2 probes, and plain bisection spends 13.8. */
const BEYOND_PREDICTION = { "every 4 h, 10 min of jitter": 0.7 };

describe.each(WALLET_SHAPES)("$name", (shape) => {
  test("gets plain bisection's hash, within the targets for probes and rounds", async () => {
    const baseline = await gradeBy("baseline", readerOf({ shape: shape.name }));
    const ours = await gradeBy("trackrecord", readerOf({ shape: shape.name }));
    const { ratio, rounds } = probeTargets(shape);

    expect(ours.reportHash).toBe(baseline.reportHash);
    expect(ours.probes / baseline.probes).toBeLessThanOrEqual(
      BEYOND_PREDICTION[shape.name] ?? ratio,
    );
    expect(ours.rounds).toBeLessThanOrEqual(rounds);
  });

  test("is regraded cheaply after one more transaction", async () => {
    const later = { shape: shape.name, isDayLater: true };
    const caches = emptyCaches();
    await gradeBy("trackrecord", readerOf({ shape: shape.name }), caches);
    const ours = await gradeBy("trackrecord", readerOf(later), caches);

    expect(ours.reportHash).toBe((await gradeBy("baseline", readerOf(later))).reportHash);
    expect(ours.calls).toBeLessThanOrEqual(TARGETS.regradeCalls);
  });
});

test.each([
  { byNonce: "eth", dates: undefined },
  { byNonce: "ots", dates: "logs" },
])("a look-up by nonce takes a quarter of the calls: %o", async (node) => {
  const baseline = await gradeBy("baseline", readerOf({ shape: "random" }));
  const ours = await gradeBy("trackrecord", readerOf({ shape: "random", ...node }));

  expect(ours.reportHash).toBe(baseline.reportHash);
  expect(ours.calls / baseline.calls).toBeLessThanOrEqual(TARGETS.lookUpCallRatio);
});
