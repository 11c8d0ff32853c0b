import { and, count, desc, gt, isNotNull, type SQL, sql } from "drizzle-orm";
import { defined } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Runtime } from "../core/runtime.ts";
import { HOUR_MS, MINUTE_MS } from "../core/time.ts";
import type { CronTask } from "../jobs/types.ts";
import { bulkInsert } from "../storage/bulk-insert.ts";
import { commit, type Database } from "../storage/database.ts";
import { reportProofs, reportRoots } from "../storage/schema/attestation.ts";
import { reports } from "../storage/schema/wallets.ts";
import { buildTree } from "./merkle.ts";

/** An hour short of a day, which leaves time for this task's pause and for Sepolia's finality. */
const ROOT_EVERY_MS = 23 * HOUR_MS;

/** Bounds one run's CPU and memory. A day with more reports gets more roots. */
const MAX_LEAVES = 10_000;

export function rootTask(db: Database, runtime: Runtime): CronTask {
  return {
    name: "report-root",
    everyMs: 10 * MINUTE_MS,
    run: async () => ((await makeRootIfDue(db, runtime.now())) === MAX_LEAVES ? "more" : "done"),
  };
}

/** Stores a root over the scored reports that have none, for the attester. Gives their count. */
export async function makeRootIfDue(db: Database, nowMs: number): Promise<number> {
  const last = await db.select().from(reportRoots).orderBy(desc(reportRoots.id)).limit(1).get();
  const isNew = and(gt(reports.id, last?.lastReportId ?? 0), isNotNull(reports.score));
  // A full root may have left reports behind, and they must not wait for another day.
  const isDue = !last || last.reportCount === MAX_LEAVES || nowMs - last.createdAt >= ROOT_EVERY_MS;
  if (!isDue && !(await fillsRoot(db, isNew))) return 0;

  const rows = await db
    .select({
      id: reports.id,
      summary: reports.summary,
      toBlockHash: sql<Hex>`${reports.details} ->> '$.window.toBlockHash'`,
    })
    .from(reports)
    .where(isNew)
    .orderBy(reports.id)
    .limit(MAX_LEAVES);
  const newest = rows.at(-1);
  if (newest === undefined) return 0;

  const { root, proofs } = buildTree(
    rows.map(({ summary, toBlockHash }) => ({
      ...summary,
      score: defined(summary.score ?? undefined, "a scored report's score"),
      toBlockHash,
    })),
  );
  const proofRows = rows.map(({ id }, index) => ({
    reportId: id,
    root,
    proof: defined(proofs[index]),
  }));
  // Two runs that saw the same last root collide on the id, so only one commits.
  const id = (last?.id ?? 0) + 1;
  await commit(db, [
    db
      .insert(reportRoots)
      .values({ id, root, reportCount: rows.length, lastReportId: newest.id, createdAt: nowMs }),
    ...bulkInsert(db, reportProofs, proofRows),
  ]);
  return rows.length;
}

async function fillsRoot(db: Database, isNew: SQL | undefined): Promise<boolean> {
  const waiting = db.select({ id: reports.id }).from(reports).where(isNew).limit(MAX_LEAVES);
  const row = await db.select({ total: count() }).from(waiting.as("waiting")).get();
  return row?.total === MAX_LEAVES;
}
