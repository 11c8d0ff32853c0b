import { describeError } from "../src/core/errors.ts";
import { runJob } from "../src/jobs/run-job.ts";
import type { Nudge } from "../src/jobs/types.ts";
import { gradeJobHandler } from "./backtest/wiring.ts";
import type { Context } from "./context.ts";
import { diffJobHandler } from "./diff/wiring.ts";

const HANDLERS = { grade: gradeJobHandler, diff: diffJobHandler };

/** Never throws, so the queue never retries: a job that is left unfinished is cron's to send again. */
export async function consume(context: Context, { jobId }: Nudge): Promise<void> {
  const { queues, openReader, runtime } = context;
  try {
    await runJob({ queues, openReader, handlerFor: (kind) => HANDLERS[kind](context) }, jobId);
  } catch (error) {
    runtime.log("error", "job-not-recorded", { jobId, error: describeError(error) });
  }
}
