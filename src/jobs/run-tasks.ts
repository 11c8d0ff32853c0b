import { eq, lte, or } from "drizzle-orm";
import { BudgetSpentError, describeError } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import { isoTime, MINUTE_MS, SECOND_MS } from "../core/time.ts";
import type { HealthPart } from "../protocol/health.ts";
import { type Database, retryWrite } from "../storage/database.ts";
import { tasks } from "../storage/schema/service.ts";
import { publicCause } from "./public-cause.ts";
import type { CronTask } from "./types.ts";

/** As long as a cron invocation may live. */
const LEASE_MS = 15 * MINUTE_MS;

/** Cron fires a little early at times, and that must not cost a task a whole tick. */
const TICK_SLACK_MS = 10 * SECOND_MS;

export async function runDueTasks(db: Database, runtime: Runtime, all: readonly CronTask[]) {
  const runs = all.map((task) =>
    runIfDue(db, runtime, task).catch((error: unknown) => {
      runtime.log("error", "task-not-recorded", { task: task.name, error: describeError(error) });
    }),
  );
  await Promise.all(runs);
}

/** Says whether it ran. */
export async function runIfDue(db: Database, runtime: Runtime, task: CronTask): Promise<boolean> {
  const startedAt = runtime.now();
  const lease = { startedAt, notBefore: startedAt + LEASE_MS };
  let tries = 0;
  const claimed = await retryWrite(runtime, () => {
    // An earlier try may have taken the lease and lost its reply.
    const isOurs = tries++ > 0 ? eq(tasks.notBefore, lease.notBefore) : undefined;
    return db
      .insert(tasks)
      .values({ name: task.name, ...lease })
      .onConflictDoUpdate({
        target: tasks.name,
        set: lease,
        setWhere: or(lte(tasks.notBefore, startedAt), isOurs),
      })
      .returning({ name: tasks.name });
  });
  if (claimed.length === 0) return false;

  const outcome = await attempt(runtime, task, startedAt);
  await retryWrite(runtime, () => db.update(tasks).set(outcome).where(eq(tasks.name, task.name)));
  return true;
}

async function attempt(runtime: Runtime, task: CronTask, startedAt: number) {
  try {
    const pauseMs = (await task.run()) === "done" ? task.everyMs - TICK_SLACK_MS : 0;
    return { notBefore: startedAt + pauseMs, succeededAt: runtime.now(), error: null };
  } catch (error) {
    if (error instanceof BudgetSpentError) return { notBefore: startedAt + error.retryAfterMs };
    runtime.log("warn", "task-failed", { task: task.name, error: describeError(error) });
    return { notBefore: startedAt, error: publicCause(error) };
  }
}

const STALLED_AFTER_MS = 10 * MINUTE_MS;

/** Whether cron fires at all, and each task whose last run failed. */
export async function cronHealth(db: Database, nowMs: number): Promise<HealthPart[]> {
  const rows = await db.select().from(tasks);
  if (rows.length === 0) return [{ name: "cron", state: "failing", detail: "Cron has never run." }];

  const lastRunAt = Math.max(...rows.map((row) => row.startedAt));
  const state = nowMs - lastRunAt >= STALLED_AFTER_MS ? "failing" : "ok";
  // A change of settings can retire a task, and its last error must not stay for ever.
  const current = rows.filter((row) => row.notBefore > lastRunAt - STALLED_AFTER_MS);
  const failed = current.flatMap(({ name, error }): HealthPart[] =>
    error === null ? [] : [{ name: `task:${name}`, state: "degraded", detail: error }],
  );
  return [{ name: "cron", state, detail: `It last ran at ${isoTime(lastRunAt)}.` }, ...failed];
}
