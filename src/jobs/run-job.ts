import { BudgetSpentError, describeError } from "../core/errors.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import type { JobKind, Progress } from "../protocol/jobs.ts";
import type { OpenReader } from "../rpc/reader.ts";
import { NUDGE_PATIENCE_MS } from "./job-rows.ts";
import { claimJob, type Lease } from "./lease.ts";
import { nudge } from "./nudge.ts";
import { publicCause } from "./public-cause.ts";
import type { JobHandler, JobQueues, JobTurn } from "./types.ts";

/**
 * Well inside a consumer's 10,000 subrequests even with no batching. People's turns are short, so
 * that a few long histories cannot hold every consumer.
 */
const TURN_ALLOWANCE = {
  people: { maxCalls: 4000, maxMs: MINUTE_MS },
  backlog: { maxCalls: 4000, maxMs: 4 * MINUTE_MS },
} as const;

const FIRST_BACK_OFF_MS = 15 * SECOND_MS;
const PROGRESS_EVERY_MS = SECOND_MS;

export interface Consumer {
  queues: JobQueues;
  openReader: OpenReader;
  handlerFor(kind: JobKind): JobHandler;
}

/** Gives a job one turn, if it is free to take. Safe to call twice, at once, or long after. */
export async function runJob(consumer: Consumer, jobId: string): Promise<void> {
  const { queues } = consumer;
  const lease = await claimJob(queues, jobId);
  if (!lease) return;

  const { job } = lease;
  const handler = consumer.handlerFor(job.kind);
  const turn = startTurn(consumer, lease);
  const report = (outcome: string, error?: unknown) => {
    const fields = { jobId, kind: job.kind, outcome, calls: turn.reader.cost().calls };
    if (error === undefined) queues.runtime.log("info", "job-turn", fields);
    else queues.runtime.log("warn", "job-turn", { ...fields, error: describeError(error) });
  };

  try {
    if (job.attempts >= handler.maxAttempts) throw new Error("Its consumers kept stopping");
    await handler.run(turn).finally(turn.settle);
  } catch (error) {
    if (error instanceof BudgetSpentError) {
      report("continues");
      // A turn that merely ran out made progress. A longer wait has a reason worth showing.
      const isWaiting = error.retryAfterMs > MINUTE_MS;
      const changes = { attempts: 0, error: isWaiting ? error.message : null };
      return queueAgain(queues, lease, error.retryAfterMs, changes);
    }
    report("failed", error);
    return retryOrGiveUp(queues, lease, handler, error);
  }
  report("done");
  await lease.update({ state: "done", nudgeAt: null, leaseId: null, client: null, error: null });
}

function startTurn(
  { queues, openReader }: Consumer,
  lease: Lease,
): JobTurn & { settle(): Promise<unknown> } {
  const { id, kind, chainId, address, lane, checkpoint } = lease.job;
  let reportedAtMs = Number.NEGATIVE_INFINITY;
  let writing: Promise<unknown> = Promise.resolve();
  return {
    id,
    kind,
    chainId,
    address,
    reader: openReader(chainId, { lane, ...TURN_ALLOWANCE[lane] }),
    async remember<T>(make: () => Promise<T>, stillHolds = (_: T) => true) {
      if (checkpoint !== null && stillHolds(checkpoint as T)) return checkpoint as T;
      const value = await make();
      await lease.update({ checkpoint: value });
      return value;
    },
    reportProgress(progress: Progress) {
      // Nobody watches the backlog, and each write is billed.
      const nowMs = queues.runtime.pacingMs();
      if (lane === "backlog" || nowMs - reportedAtMs < PROGRESS_EVERY_MS) return;
      reportedAtMs = nowMs;
      writing = writing.then(() => lease.update({ progress })).catch(() => {});
    },
    settle: () => writing,
  };
}

async function retryOrGiveUp(queues: JobQueues, lease: Lease, handler: JobHandler, error: unknown) {
  const attempts = lease.job.attempts + 1;
  const changes = { attempts, error: publicCause(error) };
  if (attempts < handler.maxAttempts) {
    const jitter = 1 + queues.runtime.random() / 4;
    return queueAgain(
      queues,
      lease,
      Math.round(FIRST_BACK_OFF_MS * 2 ** (attempts - 1) * jitter),
      changes,
    );
  }
  await handler.onGiveUp(lease.job, error);
  await lease.update({ ...changes, state: "failed", nudgeAt: null, leaseId: null, client: null });
}

async function queueAgain(
  queues: JobQueues,
  lease: Lease,
  delayMs: number,
  changes: { attempts: number; error: string | null },
): Promise<void> {
  const notBefore = queues.runtime.now() + delayMs;
  const nudgeAt = notBefore + (delayMs > 0 ? 0 : NUDGE_PATIENCE_MS[lease.job.lane]);
  const job = await lease.update({
    ...changes,
    state: "queued",
    leaseId: null,
    notBefore,
    nudgeAt,
  });
  // The changed row's lane, since a person may have asked for the job during the turn.
  if (job) await nudge(queues, job.lane, [job.id], delayMs);
}
