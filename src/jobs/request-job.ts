import { and, count, eq, sql } from "drizzle-orm";
import { sha256Hex } from "../core/hash.ts";
import { refuse } from "../protocol/problem.ts";
import { bulkInsert } from "../storage/bulk-insert.ts";
import { readCounters } from "../storage/counters.ts";
import type { Database } from "../storage/database.ts";
import { jobs } from "../storage/schema/service.ts";
import { findOpenJob, isOpen, type JobRow, newJobRow } from "./job-rows.ts";
import { nudge } from "./nudge.ts";
import type { JobQueues, JobSubject } from "./types.ts";

const PEOPLE_LIMITS = { openJobs: 1000, openJobsPerClient: 30 } as const;

/**
 * A person's request. It joins the subject's open job if there is one, and takes that job out of
 * the backlog. Refuses when the client, or everyone together, has too many jobs waiting.
 */
export async function requestJob(
  queues: JobQueues,
  subject: JobSubject,
  client: string,
  openJobLimit: number = PEOPLE_LIMITS.openJobsPerClient,
): Promise<JobRow> {
  const { db, runtime } = queues;
  const open = await findOpenJob(db, subject);
  if (open?.lane === "people") return open;

  const clientHash = sha256Hex(client);
  await assertRoom(db, clientHash, openJobLimit);

  const row = {
    ...newJobRow(runtime.randomId(), subject, "people", runtime.now()),
    client: clientHash,
  };
  // A running job keeps its lease. A waiting one goes now, whatever the backlog was waiting for.
  const unlessRunning = (column: string) =>
    sql.raw(`iif(state = 'running', ${column}, excluded.${column})`);
  const job = await db
    .insert(jobs)
    .values(row)
    .onConflictDoUpdate({
      target: [jobs.kind, jobs.chainId, jobs.address],
      targetWhere: sql`nudge_at is not null`,
      set: {
        lane: "people",
        client: clientHash,
        notBefore: unlessRunning("not_before"),
        nudgeAt: unlessRunning("nudge_at"),
      },
    })
    .returning()
    .get();
  await nudge(queues, "people", [job.id]);
  return job;
}

async function assertRoom(db: Database, clientHash: string, openJobLimit: number): Promise<void> {
  const [totals, own] = await Promise.all([
    readCounters(db, ["jobs:people"]),
    db
      .select({ open: count() })
      .from(jobs)
      .where(and(eq(jobs.client, clientHash), isOpen))
      .get(),
  ]);
  const wait = { retryAfterSeconds: 60 };
  if ((own?.open ?? 0) >= openJobLimit) {
    const detail = `A client may have ${openJobLimit} jobs waiting. Let one finish first.`;
    refuse("rate-limited", detail, wait);
  }
  if (totals["jobs:people"] >= PEOPLE_LIMITS.openJobs) {
    refuse("unavailable", "Too many requests are waiting for the chain. Try again later.", wait);
  }
}

/** Opens a backlog job for each subject that has none. */
export async function queueBacklog(
  queues: JobQueues,
  subjects: readonly JobSubject[],
): Promise<void> {
  const { db, runtime } = queues;
  const rows = subjects.map((subject) =>
    newJobRow(runtime.randomId(), subject, "backlog", runtime.now()),
  );
  for (const insert of bulkInsert(db, jobs, rows)) {
    const opened = await insert.onConflictDoNothing().returning({ id: jobs.id });
    await nudge(
      queues,
      "backlog",
      opened.map((job) => job.id),
    );
  }
}
