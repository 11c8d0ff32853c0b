import { describe, expect, test } from "vitest";
import { findViolations } from "../../src/arena/rules/compliance.ts";
import { findRefusedPhrases } from "../../src/arena/rules/wording.ts";
import { intentBody } from "../support/intents.ts";

const HOUSE_KEY = `0x${"11".repeat(32)}`;
const RULES = {
  universe: ["A", "B", "C", "D", "GONE"].map((id) => ({
    instrumentId: id,
    suspended: id === "GONE",
  })),
  positionCapBps: 3500,
  participationFloorBps: 2000,
  wordingVersion: "wd-1",
  houseAgents: [{ name: "risk-parity", publicKey: HOUSE_KEY }],
};

function violations(weights, changes = {}, author = {}) {
  const intent = { ...intentBody({}, weights), ...changes };
  return findViolations(intent, RULES, { hasAllocated: false, ...author }).map(
    ({ field, message }) => `${field}: ${message}`,
  );
}

describe("weights", () => {
  test.each([[{ A: 2000 }], [{ A: 3500 }], [{ A: 3500, B: 3500, C: 2999, D: 1 }], [{}]])(
    "%j complies",
    (weights) => expect(violations(weights)).toEqual([]),
  );

  test.each([
    [{ A: 1999 }, "allocations: The weights total 1999 bps, under the participation floor"],
    [{ A: 3501 }, "allocations[0].weightBps: 3501 bps is over the position cap of 3500"],
    [{ A: 3500, B: 3500, C: 3001 }, "allocations: The weights total 10001 bps, over"],
    [{ A: 3000, B: 0 }, "allocations[1].weightBps: 0 is not a positive whole number"],
    [{ A: 3000, B: -500 }, "allocations[1].weightBps: -500 is not a positive whole number"],
    [{ A: 3000.5 }, "allocations[0].weightBps: 3000.5 is not a positive whole number"],
    [{ a: 3000 }, `"a" is not in this season's universe: A, B, C, D`],
    [{ GONE: 3000 }, '"GONE" is suspended'],
  ])("%j does not", (weights, message) => {
    expect(violations(weights)).toEqual([expect.stringContaining(message)]);
  });

  test("an instrument cannot pass the cap in two allocations", () => {
    const [held] = intentBody({}, { A: 3000 }).allocations;
    expect(violations({}, { allocations: [held, held] })).toEqual([
      expect.stringContaining('allocations[1].instrumentId: "A" appears more than once'),
    ]);
  });

  test("the floor binds once a key has published an allocation", () => {
    expect(violations({}, {}, { hasAllocated: true })).toEqual([
      expect.stringContaining("can no longer abstain"),
    ]);
  });
});

describe("text", () => {
  test("has 20 to 8,000 characters, where an emoji is one and padding is none", () => {
    const faultsOf = (declined) => violations({ A: 3000 }, { declined }).join();
    expect(faultsOf("x".repeat(20))).toBe("");
    expect(faultsOf("🙂".repeat(8000))).toBe("");
    expect(faultsOf("x".repeat(19))).toContain("at least 20 characters, and has 19");
    expect(faultsOf(`no${" \u200b\n".repeat(30)}`)).toContain("and has 2");
    expect(faultsOf("x".repeat(8001))).toContain("at most 8000 characters, and has 8001");
  });

  test.each(["risk-parity", "Risk Parity", "r\u0456sk_parity", "ＲＩＳＫ‐parity"])(
    "the name %s is the house's alone",
    (name) => {
      expect(violations({ A: 3000 }, { name })).toEqual([expect.stringContaining("is reserved")]);
      expect(violations({ A: 3000 }, { name }, { publicKey: HOUSE_KEY })).toEqual([]);
    },
  );

  test.each(["", "\u200b", "x".repeat(65), "two\nlines", "\u202eesrever", "Guaranteed gains"])(
    "%j is no name",
    (name) => expect(violations({ A: 3000 }, { name })).toEqual([expect.stringMatching(/^name: /)]),
  );
});

describe("wording wd-1", () => {
  const refusedIn = (text) => findRefusedPhrases("wd-1", text).map(({ phrase }) => phrase);

  test.each([
    ["A guaranteed 20% by March.", "guaranteed"],
    ["This is RISK-FREE.", "risk-free"],
    ["We can’t lose here.", "can't lose"],
    ["It cannot lose.", "cannot lose"],
    ["You should buy before Friday.", "you should buy"],
    ["you\n  should\u00a0buy", "you should buy"],
    ["gua\u200branteed", "guaranteed"],
    ["gu\u0430r\u0430nt\u0435\u0435d", "guaranteed"],
    ["𝐠𝐮𝐚𝐫𝐚𝐧𝐭𝐞𝐞𝐝", "guaranteed"],
    ["gúarantéed", "guaranteed"],
    ["**risk**-free", "risk-free"],
    ["Not financial advice, but profit is guaranteed.", "guaranteed"],
    ["Nothing is guaranteed. This one is guaranteed.", "guaranteed"],
    ["No doubt this is guaranteed.", "guaranteed"],
  ])("refuses %j", (text, phrase) => expect(refusedIn(text)).toEqual([phrase]));

  test.each([
    "Not financial advice.",
    "Nothing is guaranteed.",
    "Nothing in this market is guaranteed.",
    "Returns are not guaranteed.",
    "A rebound isn't guaranteed.",
    "No position is risk-free.",
    "It yields less than the risk-free rate.",
    "The book cannot lose more than its 30% weight.",
    "There is no risk model behind this.",
    "I would buy more below the 30-day mean.",
  ])("passes %j", (text) => expect(refusedIn(text)).toEqual([]));
});
