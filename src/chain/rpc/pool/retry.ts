// When to ask an endpoint again. It knows kinds of failure, and nothing of providers.
import { SECOND_MS } from "../../../core/time.ts";
import { type Failure, type FailureKind, isOutage } from "./failure.ts";
import type { Past } from "./parcel.ts";
import { LONGEST_WAIT_MS } from "./route.ts";

export interface Setback {
  endpoint: number;
  failure: Failure;
  /** Undefined when a check failed before the calls were sent. */
  batchSize: number | undefined;
  /** Other calls of the same batch were answered. */
  isPartial: boolean;
  isOptional: boolean;
  /** The endpoint has served this reader well, so its trouble is likely to pass. */
  hasServed: boolean;
  /** How long it has refused this reader for rate, without a break. */
  throttledForMs: number;
  nowMs: number;
  /** Uniform in [0, 1). */
  jitter: number;
}

/** Tries at one endpoint. More than one, since a URL often stands for many nodes. */
const MAX_TRIES: Record<FailureKind, number> = {
  unreachable: 6,
  lagging: 6,
  "left-out": 6,
  rejected: 5,
  "wrong-reply": 5,
  denied: 3,
  pruned: 3,
  timeout: 2,
  unsupported: 2,
  "wrong-chain": 1,
  "batch-too-large": 1,
  "reply-too-large": 1,
  "log-range": 1,
  reverted: 1,
  throttled: 1,
};
const EXTRA_TRIES_ONCE_SERVED = 3;
const BACK_OFF_MS = { first: 100, most: 2 * SECOND_MS };
const FIRST_THROTTLE_PATIENCE_MS = 15 * SECOND_MS;

/** The past that failed calls go on with. The same object means that the failure costs no try. */
export function afterSetback(past: Past, setback: Setback): Past {
  const { endpoint, failure, batchSize = 0, isPartial, nowMs, jitter } = setback;
  if (isFree(setback)) return past;
  if (failure.kind === "reply-too-large" && batchSize > 1) {
    return { ...past, maxBatch: Math.ceil(batchSize / 2) };
  }

  const count = (past.attempts.get(endpoint)?.count ?? 0) + 1;
  const backOffMs = Math.min(BACK_OFF_MS.most, BACK_OFF_MS.first * 2 ** (count - 1));
  const retryAtMs = count < maxTries(setback) ? nowMs + backOffMs * (0.5 + jitter / 2) : Infinity;
  const isUnexplained = isOutage(failure) || ["rejected", "left-out"].includes(failure.kind);
  const maySizeMatter = batchSize > 1 && !isPartial && isUnexplained;
  return {
    attempts: new Map(past.attempts).set(endpoint, { count, failure, retryAtMs }),
    maxBatch:
      maySizeMatter && (count > 1 || failure.kind === "timeout")
        ? Math.ceil(batchSize / 4)
        : past.maxBatch,
  };
}

/** Either the budget has learned from these, so the next try differs, or the read moved forward. */
function isFree({
  failure,
  batchSize = 0,
  isPartial,
  hasServed,
  throttledForMs,
}: Setback): boolean {
  if (failure.kind === "batch-too-large") return batchSize > 1;
  if (failure.kind === "left-out") return isPartial;
  const patienceMs = hasServed ? LONGEST_WAIT_MS : FIRST_THROTTLE_PATIENCE_MS;
  return failure.kind === "throttled" && throttledForMs < patienceMs;
}

function maxTries({ failure, isOptional, hasServed }: Setback): number {
  // An optional request has a fallback, which is quicker than insisting.
  if (isOptional && !isOutage(failure)) return 1;
  const tries = MAX_TRIES[failure.kind];
  const mayPass = hasServed && tries > MAX_TRIES.denied;
  return mayPass ? tries + EXTRA_TRIES_ONCE_SERVED : tries;
}
