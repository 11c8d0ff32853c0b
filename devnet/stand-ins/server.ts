import { Hono } from "hono";
import { type Address, lowerAddress } from "../../src/protocol/address.ts";
import { connectChain } from "../chain/client.ts";
import { createExplorer } from "./explorer.ts";
import { serveOnLoopback } from "./loopback.ts";
import { type IndexedChain, indexChain } from "./portal.ts";
import { createPortalDataset, type PortalDataset } from "./portal-dataset.ts";

export interface StandInFacts {
  /** Sourcify calls these verified, on every chain, and any other address unverified. */
  verified?: Address[];
  lists?: Record<string, Address[]>;
  ipfsFiles?: Record<string, string>;
  /** The chain that the Etherscan-style explorer indexes. */
  explorerChain?: { url: string; chainId: number };
  /** The chains that the portal indexes. */
  indexedChains?: Partial<Record<DatasetName, IndexedChain>>;
}

type DatasetName = "base" | "ethereum";

export interface StandInUrls {
  sourcify: string;
  explorer: string;
  ipfs: string;
  lists: Record<string, string>;
  /** The portal's datasets. */
  datasets: Record<DatasetName, string>;
}

/** The portal has switches of its own. */
export type StandInName = Exclude<keyof StandInUrls, "datasets">;

export interface StandIns {
  urls: StandInUrls;
  /** A service in this set answers 503. */
  down: Set<StandInName>;
  /** The path of every request so far. */
  requests: string[];
  /** Each indexed chain's faults and counts. */
  portals: Record<string, PortalDataset>;
  stop(): Promise<void>;
}

/** The outside services, on one free loopback port. The facts are read anew for each request. */
export async function startStandIns(facts: StandInFacts): Promise<StandIns> {
  const portals = Object.fromEntries(
    Object.entries(facts.indexedChains ?? {}).map(([name, chain]) => [
      name,
      createPortalDataset(indexChain(chain)),
    ]),
  );
  const app = createServices(facts, portals);
  const down = new Set<StandInName>();
  const requests: string[] = [];

  const { origin, stop } = await serveOnLoopback((request) => {
    const { pathname, search } = new URL(request.url);
    const path = pathname + search;
    requests.push(path);
    const isDown = [...down].some((name) => path.startsWith(`/${name}/`));
    return isDown ? new Response("Unavailable", { status: 503 }) : app.fetch(request);
  });

  const lists = Object.keys(facts.lists ?? {}).map((name) => [name, `${origin}/lists/${name}`]);
  return {
    urls: {
      sourcify: `${origin}/sourcify`,
      explorer: `${origin}/explorer/api`,
      ipfs: origin,
      lists: Object.fromEntries(lists),
      datasets: { base: `${origin}/datasets/base`, ethereum: `${origin}/datasets/ethereum` },
    },
    down,
    requests,
    portals,
    stop,
  };
}

function createServices(facts: StandInFacts, portals: StandIns["portals"]): Hono {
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
  for (const [name, portal] of Object.entries(portals)) {
    app.all(`/datasets/${name}/*`, (context) => portal.fetch(context.req.raw));
  }
  if (facts.explorerChain) {
    const answer = createExplorer(connectChain(facts.explorerChain));
    app.get("/explorer/api", async (context) => context.json(await answer(context.req.query())));
  }
  return app;
}
