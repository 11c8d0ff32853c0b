import { describe, expect, test } from "vitest";
import { checkApprovals } from "../../../src/backtest/methods/tr-1.0/checks/approvals.ts";
import { checkCounterparties } from "../../../src/backtest/methods/tr-1.0/checks/counterparties.ts";
import { address, approval, factsFor, sentAs, transfer } from "../conduct.ts";

const [SPENDER, LISTED, ALSO_LISTED, THIRD_LISTED] = [0x5b, 0xbad, 0xbad2, 0xbad3].map(address);

describe("approvals", () => {
  function check(kind, ...events) {
    const transactions = sentAs(...events.map((event) => ({ events: [event] })));
    const spenderKinds = new Map([[SPENDER, kind]]);
    return checkApprovals(transactions, factsFor(transactions, { spenderKinds }));
  }
  const inTurn = (kind, ...scopes) =>
    check(kind, ...scopes.map((scope) => approval(SPENDER, scope)));

  test.each([
    ["listed", 40, 40],
    ["eoa", 60, 85],
    ["unverified-contract", 80, 92],
    ["verified-contract", 98, 100],
  ])(
    "a spender that is %s leaves %i if unlimited and %i if limited",
    (kind, unlimited, limited) => {
      expect(inTurn(kind, "unlimited").score).toBe(unlimited);
      expect(inTurn(kind, "limited").score).toBe(limited);
    },
  );

  test.each([
    [["limited", "limited", "limited"], 85],
    [["limited", "unlimited", "limited"], 60],
    [["unlimited", "revoked"], 80],
    [["limited", "revoked"], 93], // 92.5 rounds up
    [["unlimited", "revoked", "limited"], 60],
    [["revoked", "limited"], 85],
    [["revoked"], null],
    [[], null],
  ])("%j to one account gives %s", (scopes, score) => {
    expect(inTurn("eoa", ...scopes).score).toBe(score);
  });

  test("each token is charged, halves are added before rounding, and the floor is 0", () => {
    const onTokens = (scope, ...tokens) =>
      tokens.map((n) => approval(SPENDER, scope, { token: address(n) }));
    expect(check("eoa", ...onTokens("limited", 1, 2), ...onTokens("revoked", 1, 2)).score).toBe(85);
    expect(check("eoa", ...onTokens("unlimited", 1, 2, 3)).score).toBe(0);
  });

  test("zeroing an allowance on Permit2 does not revoke the token's own", () => {
    const events = [
      approval(SPENDER, "unlimited"),
      approval(SPENDER, "revoked", { via: "permit2" }),
    ];
    expect(check("eoa", ...events).score).toBe(60);
    expect(check("eoa", ...events, approval(SPENDER, "revoked")).score).toBe(80);
  });

  test("a finding starts at the first grant and holds the revocation", () => {
    const [finding] = inTurn("eoa", "revoked", "limited", "unlimited", "revoked").findings;
    expect(finding).toMatchObject({ nonce: 1, scope: "unlimited", penalty: 40, revoked: true });
    expect(finding.txHashes).toEqual(
      sentAs({}, {}, {}, {})
        .slice(1)
        .map(({ hash }) => hash),
    );
  });
});

describe("counterparties", () => {
  const listMatches = new Map([LISTED, ALSO_LISTED, THIRD_LISTED].map((one) => [one, ["scams"]]));
  const check = (entries, more = {}) =>
    checkCounterparties(sentAs(...entries), factsFor([], { listMatches, ...more }));

  test.each([
    ["an unlisted call", { valueWei: "1" }, 100],
    ["a call", { to: LISTED }, 75],
    ["ETH", { to: LISTED, valueWei: "1" }, 50],
    ["ETH in a failed transaction", { to: LISTED, valueWei: "1", succeeded: false }, 75],
    ["a token", { events: [transfer(LISTED)] }, 50],
    ["a grant", { events: [approval(LISTED, "limited")] }, 75],
    ["a revocation", { events: [approval(LISTED, "revoked")] }, 100],
    ["a revocation on a listed token", { to: LISTED, events: [approval(SPENDER, "revoked")] }, 100],
    [
      "a failed one on a listed token",
      { to: LISTED, selector: "0x095ea7b3", succeeded: false },
      100,
    ],
    ["a grant on a listed token", { to: LISTED, events: [approval(SPENDER, "limited")] }, 75],
    [
      "ETH with a revocation",
      { to: LISTED, valueWei: "1", events: [approval(SPENDER, "revoked")] },
      50,
    ],
    ["a creation", { to: null, valueWei: "1" }, 100],
  ])("%s", (_name, transaction, score) => {
    expect(check([transaction]).score).toBe(score);
  });

  test("an address is charged once, at its worst, and its finding names the list", () => {
    const result = check([{ to: LISTED }, { to: LISTED, valueWei: "1" }, { to: ALSO_LISTED }]);
    expect(result.score).toBe(25);
    expect(result.findings).toMatchObject([
      { address: LISTED, receivedFunds: true, lists: ["scams"], nonce: 0, evidenceCount: 2 },
      { address: ALSO_LISTED, receivedFunds: false, nonce: 2 },
    ]);
  });

  test("the floor is 0", () => {
    expect(check([{ events: [LISTED, ALSO_LISTED, THIRD_LISTED].map(transfer) }]).score).toBe(0);
  });

  test("with no list there is no score", () => {
    expect(check([{}], { hasLists: false, listMatches: new Map() }).score).toBeNull();
  });
});
