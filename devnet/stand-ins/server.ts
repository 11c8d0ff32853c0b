import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Hono } from "hono";
import { type Address, lowerAddress } from "../../src/protocol/address.ts";
import { connectChain } from "../chain/client.ts";
import { createExplorer } from "./explorer.ts";

export interface StandInFacts {
  /** Sourcify calls these verified, on every chain, and any other address unverified. */
  verified?: Address[];
  lists?: Record<string, Address[]>;
  ipfsFiles?: Record<string, string>;
  /** The chain that the Etherscan-style explorer indexes. */
  explorerChain?: { url: string; chainId: number };
}

export interface StandInUrls {
  sourcify: string;
  explorer: string;
  ipfs: string;
  lists: Record<string, string>;
}

export type StandInName = keyof StandInUrls;

export interface StandIns {
  urls: StandInUrls;
  /** A service in this set answers 503. */
  down: Set<StandInName>;
  /** The path of every request so far. */
  requests: string[];
  stop(): Promise<void>;
}

/** The outside services, on one free loopback port. The facts are read anew for each request. */
export async function startStandIns(facts: StandInFacts): Promise<StandIns> {
  const app = createServices(facts);
  const down = new Set<StandInName>();
  const requests: string[] = [];

  const server = createServer(async ({ url: path = "/" }, response) => {
    requests.push(path);
    const isDown = [...down].some((name) => path.startsWith(`/${name}/`));
    const reply = isDown ? new Response("Unavailable", { status: 503 }) : await app.request(path);
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const lists = Object.keys(facts.lists ?? {}).map((name) => [name, `${origin}/lists/${name}`]);
  return {
    urls: {
      sourcify: `${origin}/sourcify`,
      explorer: `${origin}/explorer/api`,
      ipfs: origin,
      lists: Object.fromEntries(lists),
    },
    down,
    requests,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function createServices(facts: StandInFacts): Hono {
  const app = new Hono();
  app.get("/sourcify/v2/contract/:chainId/:address", (context) => {
    const { chainId, address } = context.req.param();
    const match = facts.verified?.includes(lowerAddress(address)) ? "exact_match" : null;
    const body = { match, creationMatch: match, runtimeMatch: match, chainId, address };
    return context.json(body, match === null ? 404 : 200);
  });
  app.get("/lists/:name", (context) => {
    const list = facts.lists?.[context.req.param("name")];
    return list ? context.json(list) : context.notFound();
  });
  app.get("/ipfs/:cid", (context) => {
    const file = facts.ipfsFiles?.[context.req.param("cid")];
    return file ? context.text(file) : context.notFound();
  });
  if (facts.explorerChain) {
    const answer = createExplorer(connectChain(facts.explorerChain));
    app.get("/explorer/api", async (context) => context.json(await answer(context.req.query())));
  }
  return app;
}
