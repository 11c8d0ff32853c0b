import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import type { Progress } from "../protocol/jobs.ts";
import type { OpenReader } from "../rpc/reader.ts";
import type { Lease } from "./lease.ts";
import type { JobQueues, JobTurn } from "./types.ts";

/**
 * Well inside a consumer's 10,000 subrequests even with no batching. People's turns are short, so
 * that a few long histories cannot hold every consumer.
 */
const TURN_ALLOWANCE = {
  light: { maxCalls: 4000, maxMs: MINUTE_MS / 2 },
  people: { maxCalls: 4000, maxMs: MINUTE_MS },
  backlog: { maxCalls: 4000, maxMs: 4 * MINUTE_MS },
} as const;

const PROGRESS_EVERY_MS = SECOND_MS;

export interface RunningTurn extends JobTurn {
  hasLearned(): boolean;
  /** Waits for the writes of progress. */
  settle(): Promise<unknown>;
}

export function startTurn(
  { queues, openReader }: { queues: JobQueues; openReader: OpenReader },
  lease: Lease,
  rpcLane: keyof typeof TURN_ALLOWANCE,
): RunningTurn {
  const { id, kind, chainId, address, lane, checkpoint } = lease.job;
  let reportedAtMs = Number.NEGATIVE_INFINITY;
  let writing: Promise<unknown> = Promise.resolve();
  let hasLearned = false;
  return {
    id,
    kind,
    chainId,
    address,
    reader: openReader(chainId, { lane: rpcLane, ...TURN_ALLOWANCE[rpcLane] }),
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
    noteLearned() {
      hasLearned = true;
    },
    hasLearned: () => hasLearned,
    settle: () => writing,
  };
}
