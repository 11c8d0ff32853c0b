import { and, eq, sql } from "drizzle-orm";
import { defined } from "../core/errors.ts";
import { isOpen } from "../jobs/job-rows.ts";
import type { Address } from "../protocol/address.ts";
import { BASE } from "../protocol/chains.ts";
import { commit, type Database, type Statement } from "../storage/database.ts";
import { diffBaselines, diffChecks, diffCodeReads } from "../storage/schema/diff.ts";
import { jobs } from "../storage/schema/service.ts";
import type { Check, CompletedCheck, FailedCheck } from "./describe-check.ts";
import { hasEnoughActivity, parseSnapshot, type Snapshot } from "./snapshot.ts";

type CheckRow = typeof diffChecks.$inferSelect;

interface CheckKey {
  address: Address;
  jobId: string;
}

/** In one query, so that a job which ends meanwhile is seen either open or with its check. */
export async function findStanding(db: Database, address: Address) {
  const isDiffJob = and(eq(jobs.kind, "diff"), eq(jobs.chainId, BASE), eq(jobs.address, address));
  const row = await db
    .select({ job: jobs, check: diffChecks, baseline: diffBaselines })
    .from(sql`(select 1)`)
    .leftJoin(jobs, and(isDiffJob, isOpen))
    .leftJoin(diffChecks, eq(diffChecks.address, address))
    .leftJoin(diffBaselines, eq(diffBaselines.address, address))
    .get();
  const { job, check, baseline } = defined(row);
  const snapshot = baseline && parseSnapshot(baseline.snapshot);
  return {
    job: job ?? undefined,
    check: check ? toCheck(check, snapshot, baseline?.jobId) : undefined,
    baseline: snapshot,
  };
}

function toCheck(row: CheckRow, baseline: Snapshot | null, baselineJobId?: string): Check {
  const { address, checkedAt, outcome, readAt } = row;
  const reading = (): CompletedCheck => ({
    outcome: "read",
    snapshot: parseSnapshot(row.snapshot),
    baseline,
    storedBaseline: baselineJobId === row.jobId,
  });
  if (outcome === "read") return { address, checkedAt, ...reading() };
  const last = readAt === null ? undefined : { ...reading(), checkedAt: readAt };
  return { address, checkedAt, outcome, last };
}

/** Stores the check, and with it the baseline if there is none and the snapshot can be one. */
export function saveReading(db: Database, key: CheckKey, snapshot: Snapshot, checkedAt: number) {
  const { address, jobId } = key;
  // The trigger that guards the table fires before any conflict clause could.
  const insertBaseline = db.insert(diffBaselines).select(sql`
    select ${address}, ${jobId}, ${JSON.stringify(snapshot)}
    where not exists (select 1 from diff_baselines where address = ${address})
  `);
  const row = { address, jobId, checkedAt, outcome: "read" as const, snapshot, readAt: null };
  return commit(db, [
    ...(hasEnoughActivity(snapshot) ? [insertBaseline] : []),
    db.insert(diffChecks).values(row).onConflictDoUpdate({ target: diffChecks.address, set: row }),
    deleteCodeReads(db, address),
  ]);
}

/** The last reading stays, so that it can be shown beside the failure. */
export function saveFailure(
  db: Database,
  check: Pick<Check & FailedCheck, "address" | "checkedAt" | "outcome">,
) {
  const readAt = sql`iif(${diffChecks.outcome} = 'read', ${diffChecks.checkedAt}, ${diffChecks.readAt})`;
  return commit(db, [
    db
      .insert(diffChecks)
      .values(check)
      .onConflictDoUpdate({ target: diffChecks.address, set: { ...check, readAt } }),
    deleteCodeReads(db, check.address),
  ]);
}

function deleteCodeReads(db: Database, address: Address): Statement {
  return db.delete(diffCodeReads).where(eq(diffCodeReads.address, address));
}

export async function loadCodeReads(db: Database, { address, jobId }: CheckKey) {
  const row = await db
    .select()
    .from(diffCodeReads)
    .where(and(eq(diffCodeReads.address, address), eq(diffCodeReads.jobId, jobId)))
    .get();
  return new Map(row?.hasCode);
}

export async function saveCodeReads(db: Database, key: CheckKey, hasCode: Map<Address, boolean>) {
  const row = { ...key, hasCode: [...hasCode] };
  await db
    .insert(diffCodeReads)
    .values(row)
    .onConflictDoUpdate({ target: diffCodeReads.address, set: row });
}
