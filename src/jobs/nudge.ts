import { describeError } from "../core/errors.ts";
import { SECOND_MS } from "../core/time.ts";
import type { JobLane, JobQueues } from "./types.ts";

/** The longest delay that a queue takes. */
const MAX_DELAY_SECONDS = 12 * 60 * 60;

/** Tells consumers of jobs that D1 already holds. A failure is only logged: cron sends again. */
export async function nudge(
  queues: JobQueues,
  lane: JobLane,
  jobIds: readonly string[],
  delayMs = 0,
) {
  const delaySeconds = Math.min(MAX_DELAY_SECONDS, Math.ceil(delayMs / SECOND_MS));
  try {
    await queues.send(
      lane,
      jobIds.map((jobId) => ({ jobId })),
      delaySeconds,
    );
  } catch (error) {
    queues.runtime.log("warn", "nudge-lost", { lane, error: describeError(error) });
  }
}
