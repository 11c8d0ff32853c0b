import * as fc from "fast-check";
import { encodeAbiParameters, encodeEventTopics, maxUint256, parseAbiItem } from "viem";
import { describe, expect, test } from "vitest";
import { decodeWalletEvents } from "../../../src/history/sent-transaction.ts";
import { PERMIT2 } from "../../../src/rpc/address-book.ts";

const [WALLET, OTHER, TOKEN, ROUTER] = ["a1", "b2", "c3", "d4"].map(
  (byte) => `0x${byte.repeat(20)}`,
);

/** A function that makes an event's log as Solidity would. */
function event(signature) {
  const item = parseAbiItem(`event ${signature}`);
  const valuesOf = (args, indexed) =>
    args.filter((_, at) => Boolean(item.inputs[at].indexed) === indexed);
  return (address, ...args) => ({
    address,
    topics: encodeEventTopics({ abi: [item], args: valuesOf(args, true) }),
    data: encodeAbiParameters(
      item.inputs.filter(({ indexed }) => !indexed),
      valuesOf(args, false),
    ),
  });
}

const TWO = "address indexed, address indexed";
const approval = event(`Approval(${TWO}, uint256)`);
const itemApproval = event(`Approval(${TWO}, uint256 indexed)`);
const approvalForAll = event(`ApprovalForAll(${TWO}, bool)`);
const permit2Approval = event(`Approval(${TWO}, address indexed, uint160, uint48)`);
const permit = event(`Permit(${TWO}, address indexed, uint160, uint48, uint48)`);
const lockdown = event("Lockdown(address indexed, address, address)");
const transfer = event(`Transfer(${TWO}, uint256)`);
const itemTransfer = event(`Transfer(${TWO}, uint256 indexed)`);
const single = event(`TransferSingle(${TWO}, address indexed, uint256, uint256)`);
const batch = event(`TransferBatch(${TWO}, address indexed, uint256[], uint256[])`);
const v2 = event("Swap(address indexed, uint256, uint256, uint256, uint256, address indexed)");
const v3 = event(`Swap(${TWO}, int256, int256, uint160, uint128, int24)`);
const v4 = event(
  "Swap(bytes32 indexed, address indexed, int128, int128, uint160, uint128, int24, uint24)",
);

const decode = (logs, to = ROUTER) =>
  decodeWalletEvents(
    logs.map((log, logIndex) => ({ ...log, logIndex })),
    WALLET,
    to,
  );
const scopes = (logs, to = ROUTER) => decode(logs, to).flatMap(({ scope }) => scope ?? []);

describe("approvals", () => {
  const grant = (amount) => approval(TOKEN, WALLET, OTHER, amount);

  test.each([
    ["zero", grant(0n), "revoked"],
    ["just under 2^255", grant(2n ** 255n - 1n), "limited"],
    ["2^255", grant(2n ** 255n), "unlimited"],
    ["for all", approvalForAll(TOKEN, WALLET, OTHER, true), "unlimited"],
    ["no longer for all", approvalForAll(TOKEN, WALLET, OTHER, false), "revoked"],
    [
      "Permit2 under 2^159",
      permit2Approval(PERMIT2, WALLET, TOKEN, OTHER, 2n ** 159n - 1n, 1),
      "limited",
    ],
    ["a permit of 2^159", permit(PERMIT2, WALLET, TOKEN, OTHER, 2n ** 159n, 1, 0), "unlimited"],
    ["a lockdown", lockdown(PERMIT2, WALLET, TOKEN, OTHER), "revoked"],
  ])("%s", (_name, log, scope) => {
    expect(decode([log])).toMatchObject([
      { kind: "approval", token: TOKEN, spender: OTHER, scope },
    ]);
  });

  test("another owner's, a single item's and an impostor Permit2's are not the wallet's", () => {
    const logs = [
      approval(TOKEN, OTHER, WALLET, 5n),
      itemApproval(TOKEN, WALLET, OTHER, 5n),
      permit2Approval(ROUTER, WALLET, TOKEN, OTHER, 5n, 1),
    ];
    expect(decode(logs)).toEqual([]);
  });

  test("what is left of a spent allowance is neither a grant nor a revocation", () => {
    const spend = transfer(TOKEN, WALLET, OTHER, 5n);
    expect(scopes([grant(maxUint256 - 5n), spend, grant(0n)])).toEqual([]);
    expect(scopes([grant(maxUint256), spend])).toEqual(["unlimited"]);
    expect(scopes([grant(7n), spend], TOKEN)).toEqual(["limited"]);
    expect(scopes([grant(7n), transfer(ROUTER, WALLET, OTHER, 5n)])).toEqual(["limited"]);
    expect(scopes([grant(7n), transfer(TOKEN, OTHER, WALLET, 5n)])).toEqual(["limited"]);
  });
});

test.each([
  ["tokens", transfer(TOKEN, WALLET, OTHER, 1n), 1],
  ["no tokens", transfer(TOKEN, WALLET, OTHER, 0n), 0],
  ["tokens to the wallet", transfer(TOKEN, OTHER, WALLET, 1n), 0],
  ["item 0", itemTransfer(TOKEN, WALLET, OTHER, 0n), 1],
  ["an ERC-1155 amount", single(TOKEN, ROUTER, WALLET, OTHER, 0n, 1n), 1],
  ["no ERC-1155 amount", single(TOKEN, ROUTER, WALLET, OTHER, 9n, 0n), 0],
  ["a batch", batch(TOKEN, ROUTER, WALLET, OTHER, [1n, 2n], [0n, 3n]), 1],
  ["a batch of nothing", batch(TOKEN, ROUTER, WALLET, OTHER, [1n, 2n], [0n, 0n]), 0],
])("sending %s twice", (_name, log, count) => {
  const expected = { kind: "transfer", logIndex: 0, token: TOKEN, to: OTHER };
  expect(decode([log, log])).toEqual(Array(count).fill(expected));
});

test("every style of swap is seen from the pool", () => {
  const logs = [
    v2(OTHER, ROUTER, 7n, 0n, 0n, 3n, WALLET),
    v3(OTHER, ROUTER, WALLET, 7n, -3n, 1n, 1n, 0),
    v4(OTHER, `0x${"00".repeat(32)}`, ROUTER, -7n, 3n, 1n, 1n, 0, 0),
  ];
  expect(decode(logs)).toMatchObject(
    ["v2", "v3", "v4"].map((style) => ({ style, pool: OTHER, amount0: "7", amount1: "-3" })),
  );
});

test("any log that a contract can emit gives well-formed events or none", async () => {
  const hex = (minLength, maxLength) =>
    fc
      .uint8Array({ minLength, maxLength, size: "max" })
      .map((bytes) => `0x${Buffer.from(bytes).toString("hex")}`);
  const models = [
    approval(TOKEN, WALLET, OTHER, 1n),
    lockdown(PERMIT2, WALLET, TOKEN, OTHER),
    permit(PERMIT2, WALLET, TOKEN, OTHER, 1n, 1, 0),
    transfer(TOKEN, WALLET, OTHER, 1n),
    batch(TOKEN, ROUTER, WALLET, OTHER, [], []),
    v3(OTHER, ROUTER, WALLET, 7n, -3n, 1n, 1n, 0),
  ];
  const hostileLog = fc
    .tuple(
      fc.constantFrom(...models),
      fc.nat(4),
      fc.array(hex(32, 32), { maxLength: 2 }),
      hex(0, 200),
    )
    .map(([model, kept, extra, data]) => {
      const topics = [...model.topics.slice(0, kept), ...extra].slice(0, 4);
      return { address: model.address, topics, data };
    });
  const property = fc.property(fc.array(hostileLog), (logs) => {
    for (const { kind, logIndex, style, via, scope, ...values } of decode(logs)) {
      for (const value of Object.values(values)) expect(value).toMatch(/^(0x[0-9a-f]{40}|-?\d+)$/);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
