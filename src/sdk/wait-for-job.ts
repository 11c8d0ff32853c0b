import { systemRuntime } from "../core/runtime.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import { getJobRoute, type Job, type Progress } from "../protocol/jobs.ts";
import { callRoute } from "./call-route.ts";
import { JobError } from "./errors.ts";
import type { Connection } from "./transport.ts";

export interface WaitOptions {
  /** Default 30 minutes: a first grade on public endpoints can take over 20. */
  maxWaitMs?: number;
  onProgress?(progress: Progress): void;
}

const FIRST_POLL_MS = 100;
const SLOWEST_POLL_MS = 2 * SECOND_MS;

/** Polls until the job is done. Throws `JobError` when it fails or the wait runs out. */
export async function waitForJob(
  connection: Connection,
  id: string,
  options: WaitOptions = {},
): Promise<Job> {
  const { sleep = systemRuntime.sleep } = connection;
  const { maxWaitMs = 30 * MINUTE_MS, onProgress } = options;
  let waitedMs = 0;
  for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(2 * pauseMs, SLOWEST_POLL_MS)) {
    const { body: job } = await callRoute(connection, getJobRoute, { params: { id } });
    if (job.state === "done") return job;
    if (job.state === "failed" || waitedMs >= maxWaitMs) throw new JobError(job);
    if (job.progress) onProgress?.(job.progress);
    await sleep(pauseMs);
    waitedMs += pauseMs;
  }
}
