import { Agent, get } from "node:http";
import { finished } from "node:stream/promises";
import { type LocalWorker, startWorker } from "../../devnet/worker/start-worker.ts";
import { CAST } from "../../devnet/world/cast.ts";
import type { WorldDescription } from "../../devnet/world/description.ts";
import { buildWorld } from "../../devnet/world/open-world.ts";
import { defined } from "../../src/core/errors.ts";
import { createClient } from "../../src/sdk/client.ts";
import {
  BENCH_ENTRY,
  everydayPaths,
  HARDEST_PATHS,
  measureUsage,
  type Subject,
} from "./requests.ts";
import { seed } from "./seed.ts";

const SIZES = [
  { agents: 100_000, addresses: 50_000, reports: 20_000 },
  { agents: 1_000_000, addresses: 500_000, reports: 200_000 },
];
const CONNECTIONS = 8;
const ROUNDS = 3;
const ROUND_MS = 500;

/** Rows read and requests a second for each kind of read, beside a route that reads one row. */
export async function benchApi(sizes = SIZES): Promise<void> {
  const world = await buildWorld();
  try {
    for (const size of sizes) await benchSize(world.description, size);
  } finally {
    await world.stop();
  }
}

async function benchSize(world: WorldDescription, size: (typeof SIZES)[number]): Promise<void> {
  const nowMs = world.presentSeconds * 1000;
  const scope = { CENSUS_SCOPE: "watchlist", CENSUS_WATCHLIST: CAST.carefulTrader.wallet };
  const settings = { ...world.settings, ...scope, ATTESTER_KEY: "" };
  const worker = await startWorker({ entry: BENCH_ENTRY, settings, clock: { nowMs } });
  try {
    const subject = await gradeRealWallet(worker);
    await seed(worker.d1, { ...size, gradedAtMs: nowMs });

    const rows: Record<string, object> = {};
    for (const [name, path] of Object.entries(everydayPaths(subject))) {
      const { queries, rowsRead, bytes } = await measureUsage(worker, path);
      rows[name] = { queries, rowsRead, bytes, ...(await compareRates(worker, path)) };
    }
    console.log(`\n${size.agents} agents, ${size.reports} reports`);
    console.table(rows);
    for (const path of HARDEST_PATHS) {
      console.log(`${(await measureUsage(worker, path)).rowsRead} rows read by ${path}`);
    }
  } finally {
    await worker.stop();
  }
}

/** Lookups are timed on a real report, since its size is much of their cost. */
async function gradeRealWallet(worker: LocalWorker): Promise<Subject> {
  const client = createClient({ url: worker.url });
  const { wallet } = CAST.carefulTrader;
  await worker.cron();
  const { reportHash } = await client.grade(wallet);
  const { items } = await client.listAgents({ q: wallet });
  return {
    wallet,
    reportHash,
    agentId: defined(items.find((agent) => agent.chainId === 8453)).agentId,
  };
}

/** The two take turns, so that a busy moment costs both alike. */
async function compareRates(worker: LocalWorker, path: string) {
  await countReplies(worker.url + path);
  const replies = { bare: 0, real: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    replies.bare += await countReplies(`${worker.url}/__bench/bare`);
    replies.real += await countReplies(worker.url + path);
  }
  const perSecond = (count: number) => Math.round((1000 * count) / (ROUNDS * ROUND_MS));
  const ratio = Number((replies.real / replies.bare).toFixed(2));
  return { perSecond: perSecond(replies.real), barePerSecond: perSecond(replies.bare), ratio };
}

async function countReplies(url: string): Promise<number> {
  const agent = new Agent({ keepAlive: true });
  const request = () =>
    new Promise((resolve, reject) => {
      get(url, { agent }, (reply) => {
        if (reply.statusCode === 200) resolve(finished(reply.resume()));
        else reject(new Error(`${url} answered ${reply.statusCode}`));
      }).on("error", reject);
    });

  const endsAt = performance.now() + ROUND_MS;
  let replies = 0;
  async function keepAsking() {
    for (; performance.now() < endsAt; replies++) await request();
  }
  await Promise.all(Array.from({ length: CONNECTIONS }, keepAsking));
  agent.destroy();
  return replies;
}
