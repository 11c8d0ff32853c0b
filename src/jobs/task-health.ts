import { isoTime, MINUTE_MS } from "../core/time.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { Database } from "../storage/database.ts";
import { tasks } from "../storage/schema/service.ts";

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
