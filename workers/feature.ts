import type { CronTask } from "../src/jobs/types.ts";
import type { HealthPart } from "../src/protocol/health.ts";
import type { Context } from "./context.ts";

/** What a feature adds to cron and to `/v1/health`. */
export interface Feature {
  tasks?(context: Context): CronTask[];
  /** Run once the others have ended, to act in the same tick on what they found. */
  lastTasks?(context: Context): CronTask[];
  health?(context: Context): Promise<HealthPart[]>;
}
