import { afterAll, beforeAll, expect, test } from "vitest";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { findChangedWallets } from "../../src/history/changed-wallets.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import { testRuntime } from "../support/runtime.ts";
import { sharedWorld } from "../support/world.ts";

let ask;
let block;
let known;
let senders;
const endpoints = [];

beforeAll(async () => {
  const { url } = (await sharedWorld()).base;
  ask = async (method, params) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const headers = { "content-type": "application/json" };
    return (await (await fetch(url, { method: "POST", headers, body })).json()).result;
  };
  const nonceAt = async (address, number) =>
    Number(await ask("eth_getTransactionCount", [address, `0x${number.toString(16)}`]));

  block = Number(await ask("eth_blockNumber", [])) - 1;
  known = [];
  senders = new Set();
  for (const { wallet: address } of Object.values(CHARACTERS)) {
    const nonce = await nonceAt(address, block - 25);
    known.push({ address, nonce });
    if (nonce !== (await nonceAt(address, block))) senders.add(address);
  }
  endpoints.push(await startRpcProxy(url), await startRpcProxy(url, { refusesOverrides: true }));
});
afterAll(() => Promise.all(endpoints.map((endpoint) => endpoint.stop())));

async function sweep(endpoint) {
  const reader = openLocalReader({ chainId: 8453, urls: [endpoint.url], runtime: testRuntime() });
  const changed = await findChangedWallets(reader, block, known);
  const calls = endpoint.requests.flatMap((request) => request.calls);
  return { changed, probes: calls.filter(({ method }) => /Count$/.test(method)).length };
}

test("one call finds who has sent, and only they and one witness are asked about", async () => {
  expect(senders.size).toBeGreaterThan(0);
  expect(senders.size).toBeLessThan(known.length - 1);
  expect(await sweep(endpoints[0])).toEqual({ changed: senders, probes: senders.size + 1 });
});

test("an endpoint that refuses overrides is asked about each wallet", async () => {
  expect(await sweep(endpoints[1])).toEqual({ changed: senders, probes: known.length });
});

test("where CREATE needs more gas than the first call allows, a second call still serves", async () => {
  // A quarter of the gas leaves too little for the first call, as a dearer CREATE would.
  const withLessGas = ({ params: [message, ...rest], ...call }) => ({
    ...call,
    params: [{ ...message, gas: `0x${Math.floor(Number(message.gas) / 4).toString(16)}` }, ...rest],
  });
  const wrongAnswer = { call: (call) => (call.method === "eth_call" ? withLessGas(call) : call) };
  endpoints.push(await startRpcProxy((await sharedWorld()).base.url, { wrongAnswer }));
  expect(await sweep(endpoints[2])).toEqual({ changed: senders, probes: senders.size + 1 });
});
