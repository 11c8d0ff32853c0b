import { onTestFinished } from "vitest";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import { nonceAt } from "../../src/rpc/requests.ts";
import { testRuntime } from "../support/runtime.ts";

export const WALLET = `0x${"ab".repeat(20)}` as const;
export const HEAD = 5000;
export const hex = (value) => `0x${value.toString(16)}`;
export const word = (value) => `0x${value.toString(16).padStart(64, "0")}`;
export const range = (count, first = 1) => Array.from({ length: count }, (_, i) => first + i);

/** The nonce at a block is twice its number, and every seventh block has one log. */
export function fakeNode({ method, params }) {
  if (method === "eth_chainId") return { result: hex(8453) };
  if (method === "eth_blockNumber") return { result: hex(HEAD) };
  if (method === "eth_getTransactionCount") return { result: hex(2 * Number(params[1])) };
  if (method === "eth_getBlockByNumber") {
    return { result: { number: params[0], hash: word(Number(params[0])), timestamp: params[0] } };
  }
  if (method !== "eth_getLogs") return { result: "0x01" };
  const [from, to] = [Number(params[0].fromBlock), Math.min(HEAD, Number(params[0].toBlock))];
  const blocks = range(to - from + 1, from).filter((block) => block % 7 === 0);
  const log = { address: WALLET, topics: [], data: "0x", logIndex: "0x0" };
  return { result: blocks.map((n) => ({ ...log, blockNumber: hex(n), transactionHash: word(n) })) };
}

export async function endpoint(behaviour = {}, node = fakeNode) {
  const proxy = await startRpcProxy(node, behaviour);
  onTestFinished(() => proxy.stop());
  return proxy;
}

/** Sleeping moves the pacing clock and takes no time. Only for endpoints that have no clock. */
export function hurriedRuntime(overrides = {}) {
  const runtime = testRuntime({
    sleptMs: 0,
    pacingMs: () => runtime.sleptMs,
    async sleep(ms) {
      const untilMs = runtime.sleptMs + ms;
      await new Promise((resolve) => setTimeout(resolve, 1));
      runtime.sleptMs = Math.max(runtime.sleptMs, untilMs);
    },
    ...overrides,
  });
  return runtime;
}

export function readerOf(endpoints, options = {}) {
  const urls = endpoints.map((each) => each.url ?? each);
  return openLocalReader({ chainId: 8453, urls, runtime: hurriedRuntime(), ...options });
}

export const nonces = (blocks) => blocks.map((block) => nonceAt(WALLET, block));
export const doubled = (blocks) => blocks.map((block) => 2 * block);
export const callsTo = (proxy, method) =>
  proxy.requests.flatMap(({ calls }) => calls).filter((call) => call.method === method);
