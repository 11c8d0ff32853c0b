// anvil answers a send before it has mined it, and while it mines, the last block can show the next
// one's state. The demo's clock must not jump past an unmined head, so this answers once it is mined.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND_MS } from "../../src/core/time.ts";
import { type ChainClient, postToChain } from "../chain/client.ts";

const POLL_MS = 2;
/** A transaction that anvil holds back, as after a gap in nonces, is answered for in the end. */
const MAX_WAIT_MS = 20 * SECOND_MS;

/** Gives a URL for a chain that mines each transaction at once. */
export async function serveSepoliaGateway(chain: ChainClient): Promise<string> {
  const server = createServer(async (request, response) => {
    try {
      const reply = await forward(chain, await text(request));
      response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
    } catch {
      response.writeHead(502).end();
    }
  });
  // Otherwise a connection could be closed as idle just as the Worker uses it again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function forward(chain: ChainClient, body: string): Promise<unknown> {
  const reply = await postToChain(chain.url, body);
  const { result: hash } = reply as { result?: unknown };
  if (JSON.parse(body).method !== "eth_sendRawTransaction" || hash === undefined) return reply;

  const giveUpAtMs = Date.now() + MAX_WAIT_MS;
  while (!(await chain.rpc("eth_getTransactionReceipt", [hash])) && Date.now() < giveUpAtMs) {
    await sleep(POLL_MS);
  }
  return reply;
}
