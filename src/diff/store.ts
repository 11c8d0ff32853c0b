import { and, eq, sql } from "drizzle-orm";
import { commit, type Database, type Statement } from "../db/database.ts";
import { diffBaselines, diffChecks, diffCodeReads } from "../db/schema/diff.ts";
import type { Address } from "../protocol/address.ts";
import type { Check } from "./describe-check.ts";
import { hasEnoughActivity, type Snapshot, snapshotSchema } from "./snapshot.ts";

interface CheckKey {
  address: Address;
  jobId: string;
}

export async function findLastCheck(db: Database, address: Address): Promise<Check | undefined> {
  const row = await db
    .select({ check: diffChecks, baseline: diffBaselines })
    .from(diffChecks)
    .leftJoin(diffBaselines, eq(diffBaselines.address, diffChecks.address))
    .where(eq(diffChecks.address, address))
    .get();
  if (row === undefined) return undefined;

  const { checkedAt, outcome, jobId } = row.check;
  if (outcome !== "read") return { address, checkedAt, outcome };
  return {
    address,
    checkedAt,
    outcome,
    snapshot: snapshotSchema.parse(row.check.snapshot),
    baseline: row.baseline && snapshotSchema.parse(row.baseline.snapshot),
    storedBaseline: row.baseline?.jobId === jobId,
  };
}

/** Stores the check, and with it the baseline if there is none and the snapshot can be one. */
export function saveReading(db: Database, key: CheckKey, snapshot: Snapshot, checkedAt: number) {
  const { address, jobId } = key;
  // The trigger that guards the table fires before any conflict clause could.
  const insertBaseline = db.insert(diffBaselines).select(sql`
    select ${address}, ${jobId}, ${JSON.stringify(snapshot)}
    where not exists (select 1 from diff_baselines where address = ${address})
  `);
  return commit(db, [
    ...(hasEnoughActivity(snapshot) ? [insertBaseline] : []),
    ...endCheck(db, { address, jobId, checkedAt, outcome: "read", snapshot }),
  ]);
}

export function saveFailure(db: Database, check: Check & { outcome: "unavailable" | "failed" }) {
  return commit(db, endCheck(db, { ...check, jobId: null, snapshot: null }));
}

function endCheck(db: Database, row: typeof diffChecks.$inferSelect): Statement[] {
  return [
    db.insert(diffChecks).values(row).onConflictDoUpdate({ target: diffChecks.address, set: row }),
    db.delete(diffCodeReads).where(eq(diffCodeReads.address, row.address)),
  ];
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
