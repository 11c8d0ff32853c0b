import { and, eq, lte, sql } from "drizzle-orm";
import type { SQLiteUpdateSetSource } from "drizzle-orm/sqlite-core";
import { MINUTE_MS } from "../core/time.ts";
import { jobs } from "../storage/schema/service.ts";
import { isOpen, type JobRow } from "./job-rows.ts";
import type { JobQueues } from "./types.ts";

/** A turn's time, and room for its last requests and writes. A consumer may live 15 minutes. */
const LEASE_MS = 8 * MINUTE_MS;

export interface Lease {
  /** The row as it was claimed. */
  job: JobRow;
  /** Gives the changed row, or nothing once another consumer has taken the job over. */
  update(changes: SQLiteUpdateSetSource<typeof jobs>): Promise<JobRow | undefined>;
}

/** Takes the job for one turn. Gives nothing when it has ended, is held, or must still wait. */
export async function claimJob(
  { db, runtime }: JobQueues,
  jobId: string,
): Promise<Lease | undefined> {
  const nowMs = runtime.now();
  const leaseId = runtime.randomId();
  const [job] = await db
    .update(jobs)
    .set({
      state: "running",
      leaseId,
      notBefore: nowMs + LEASE_MS,
      nudgeAt: nowMs + LEASE_MS,
      updatedAt: nowMs,
      // A lease that ran out means its consumer died, and a job that kills consumers must end.
      attempts: sql`attempts + (state = 'running')`,
    })
    .where(and(eq(jobs.id, jobId), isOpen, lte(jobs.notBefore, nowMs)))
    .returning();
  if (!job) return undefined;

  return {
    job,
    async update(changes) {
      const [changed] = await db
        .update(jobs)
        .set({ ...changes, updatedAt: runtime.now() })
        .where(and(eq(jobs.id, jobId), eq(jobs.leaseId, leaseId)))
        .returning();
      return changed;
    },
  };
}
