import { erc20Abi, parseAbi } from "viem";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startAnvil } from "../../devnet/chain/anvil.ts";
import { deployMulticall3 } from "../../devnet/contracts/infrastructure.ts";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { callAt, contractCall, multicallAt, tryCallAt } from "../../src/rpc/contract-call.ts";
import { readerOf, word } from "./fake-node.ts";

const CODE = {
  returnsSeven: "0x600760005260206000f3",
  revertsWithSeven: "0x600760005260206000fd",
  loopsForever: "0x5b600056",
  invalidOpcode: "0xfe",
  badJump: "0x600056",
  noCode: "0x",
};
const addressOf = (name) =>
  `0x${(0x1000 + Object.keys(CODE).indexOf(name)).toString(16).padStart(40, "0")}` as const;
const supplyOf = (name) =>
  contractCall({ address: addressOf(name), abi: erc20Abi, functionName: "totalSupply" });
const block = "latest";

let chain;
beforeAll(async () => {
  chain = await startAnvil({ startSeconds: 1_800_000_000 });
  await deployMulticall3(chain);
  for (const [name, code] of Object.entries(CODE)) {
    await chain.rpc("anvil_setCode", [addressOf(name), code]);
  }
});
afterAll(() => chain.stop());

test("every way for the EVM to fail is a value", async () => {
  const calls = Object.keys(CODE).map((name) => tryCallAt(supplyOf(name), { block, gas: 100_000 }));
  const [good, reverted, ...others] = await readerOf([chain]).readAll(calls);
  expect(good).toEqual({ ok: true, value: 7n });
  expect(reverted).toEqual({ ok: false, data: word(7) });
  expect(others.map((outcome) => outcome.ok)).toEqual([false, false, false, false]);
});

test("a call that must succeed is a failed read when it does not", async () => {
  const read = (name) => readerOf([chain]).read(callAt(supplyOf(name), { block }));
  await expect(read("revertsWithSeven")).rejects.toThrow("the call reverted");
  await expect(read("noCode")).rejects.toThrow("the contract may not exist there");
});

test("a block that the node lacks is never taken for a revert", async () => {
  const read = readerOf([chain]).read(tryCallAt(supplyOf("returnsSeven"), { block: 999 }));
  await expect(read).rejects.toThrow("lacks the block");
});

test("Multicall3 gives each call its own outcome", async () => {
  const calls = ["returnsSeven", "revertsWithSeven", "noCode"].map(supplyOf);
  expect(await readerOf([chain]).read(multicallAt(calls, { block }))).toEqual([
    { ok: true, value: 7n },
    { ok: false, data: word(7) },
    { ok: false, data: "0x" },
  ]);
});

test("code overrides are a shortcut of their own", async () => {
  const address = addressOf("noCode");
  const call = contractCall({
    address,
    abi: parseAbi(["function f() returns (uint8)"]),
    functionName: "f",
  });
  const overridden = callAt(call, { block, codeOverrides: { [address]: CODE.returnsSeven } });
  const request = { ...overridden, onUnsupported: () => null };
  expect(await readerOf([chain]).read(request)).toBe(7);

  const proxy = await startRpcProxy(chain.url, { refusesOverrides: true });
  const reader = readerOf([proxy]);
  expect(await reader.read(request)).toBeNull();
  expect(await reader.read(callAt(supplyOf("returnsSeven"), { block }))).toBe(7n);
  await proxy.stop();
});
