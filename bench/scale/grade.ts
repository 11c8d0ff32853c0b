import { type LocalWorker, startWorker } from "../../devnet/worker/start-worker.ts";
import { assert } from "../../src/core/errors.ts";
import { sum } from "../../src/core/integer-math.ts";
import type { Job } from "../../src/protocol/jobs.ts";
import { createClient } from "../../src/sdk/client.ts";
import { count, printTable } from "../cells.ts";
import { type Scenario, WALLET } from "../rpc/scenario.ts";
import { startSyntheticNode } from "../rpc/synthetic-node.ts";
import type { Usage } from "./meter.ts";
import { BENCH_ENTRY, measureUsage } from "./requests.ts";

const MAX_TURNS = 50;

type Node = Awaited<ReturnType<typeof startSyntheticNode>>;

export async function benchGrades(): Promise<void> {
  const chain = { blockMs: 2000, blockBytes: 1_000_000 };
  const cases = [
    { name: "no transactions", scenario: { ...chain, shape: "idle" }, maxBatch: 10 },
    { name: "12 transactions", scenario: { ...chain, shape: "sparse" }, maxBatch: 10 },
    { name: "60 transactions", scenario: { ...chain, shape: "occasional" }, maxBatch: 10 },
    { name: "500 transactions", scenario: { ...chain, shape: "random" }, maxBatch: 10 },
    { name: "500, with no batches", scenario: { ...chain, shape: "random" }, maxBatch: 1 },
  ];
  const rows = [];
  for (const { name, scenario, maxBatch } of cases) {
    const { first, regrade } = await measureGrades(scenario, maxBatch);
    const both = (figure: keyof typeof first) =>
      `${count(first[figure])} / ${count(regrade[figure])}`;
    rows.push({
      wallet: name,
      calls: both("calls"),
      invocations: both("turns"),
      "most subrequests": both("mostSubrequests"),
      "most D1 queries": both("mostQueries"),
      "rows written": both("rowsWritten"),
      "cache bytes": count(first.cacheBytes),
      "report bytes": count(first.reportBytes),
    });
  }
  printTable("On the Worker, with 1 MB blocks: a first grade / a regrade a day later", rows);
}

/** Counts what the real consumer uses in each invocation, since workerd enforces no limit. */
export async function measureGrades(scenario: Scenario, maxBatch: number) {
  await using node = await startSyntheticNode(scenario, { maxBatch });
  // The synthetic node runs no contracts, and tr-2.0 asks them for prices.
  const settings = { BASE_RPC_URLS: node.url, ADDRESS_LISTS: "none", METHOD_VERSION: "tr-1.0" };
  const worker = await startWorker({ entry: BENCH_ENTRY, settings });
  try {
    const first = await gradeInTurns(worker, node);
    node.moveTo({ ...scenario, isDayLater: true });
    return { first, regrade: await gradeInTurns(worker, node) };
  } finally {
    await worker.stop();
  }
}

async function gradeInTurns(worker: LocalWorker, node: Node) {
  const client = createClient({ url: worker.url });
  const asked = await measureUsage(worker, `/v1/wallets/base/${WALLET}`, "POST");
  const { id } = JSON.parse(asked.body) as Job;
  const turns = [];
  for (let job = await client.getJob(id); job.state !== "done"; job = await client.getJob(id)) {
    assert(job.error === null && turns.length < MAX_TURNS, `the job ends: ${job.error}`);
    const reply = await worker.fetch(`/__bench/turn/${id}`, { method: "POST" });
    const { queries, rowsWritten, objectCalls, messages } = (await reply.json()) as Usage;
    const requests = node.requests.splice(0);
    const subrequests = requests.length + queries + objectCalls + messages;
    const calls = sum(requests.map((request) => request.calls.length));
    turns.push({ calls, subrequests, queries, rowsWritten });
  }

  const size = async (sql: string) => (await worker.d1.prepare(sql).first<number>("size")) ?? 0;
  return {
    turns: turns.length,
    calls: sum(turns.map((turn) => turn.calls)),
    mostSubrequests: Math.max(...turns.map((turn) => turn.subrequests)),
    mostQueries: Math.max(...turns.map((turn) => turn.queries)),
    rowsWritten: asked.rowsWritten + sum(turns.map((turn) => turn.rowsWritten)),
    cacheBytes: await size("select sum(bytes) as size from history_cache"),
    reportBytes: await size("select sum(length(body || details || summary)) as size from reports"),
  };
}
