import { Agent, request } from "node:http";
import { json } from "node:stream/consumers";
import type { RpcBlock } from "viem";
import type { Hex } from "../../src/core/hash.ts";

/** The side of a local chain that may write. The product's own reader cannot. */
export interface ChainClient {
  url: string;
  chainId: number;
  rpc<Result = Hex>(method: string, params?: unknown[]): Promise<Result>;
}

export interface BlockStamp {
  number: number;
  seconds: number;
  hash: Hex;
}

// Building the demo takes thousands of small calls, and `fetch` spends several times longer on each.
const agent = new Agent({ keepAlive: true });

export function connectChain({ url, chainId }: { url: string; chainId: number }): ChainClient {
  return {
    url,
    chainId,
    async rpc<Result>(method: string, params: unknown[] = []) {
      const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }, bigintAsHex);
      const reply = (await postToChain(url, body)) as {
        result: Result;
        error?: { message: string };
      };
      if (reply.error) throw new Error(`${method} failed: ${reply.error.message}`);
      return reply.result;
    },
  };
}

export async function readHead(chain: ChainClient): Promise<BlockStamp> {
  const head = await chain.rpc<RpcBlock<"latest">>("eth_getBlockByNumber", ["latest", false]);
  return { number: Number(head.number), seconds: Number(head.timestamp), hash: head.hash };
}

function bigintAsHex(_key: string, value: unknown): unknown {
  return typeof value === "bigint" ? `0x${value.toString(16)}` : value;
}

export function postToChain(url: string, body: string): Promise<unknown> {
  const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
  return new Promise((resolve, reject) => {
    request(url, options, (response) => resolve(json(response)))
      .on("error", reject)
      .end(body);
  });
}
