// An endpoint's rate, found as TCP finds a link's: cut when refused, then probe upwards, gently
// near the last refusal and faster the longer none comes.
import { SECOND_MS } from "../../../core/time.ts";

export interface LearnedRate {
  callsPerSecond: number;
  /** The last rate that went a whole second unrefused. A failed probe falls back to it. */
  provenCallsPerSecond: number;
  /** The next probe's rise, as a share of the rate. */
  step: number;
  changedAtMs: number;
  probeAtMs: number;
  /** Since the last refusal or change. */
  answered: number;
  /** Since the last change. */
  refusals: number;
}

/** A stray refusal earns a pause. This many show a rate. */
export const PERSISTENT_REFUSALS = 3;

const LOWEST_CALLS_PER_SECOND = 0.5;
const CALLS_TO_PROVE = 3;
const CUT = 0.7;
const STEP = { least: 0.02, coarse: 0.25, most: 1, growth: 1.5 };
/** A small step that failed has found the limit, which is then left alone for a while. */
const REST_MS = 20 * SECOND_MS;

/** The first guess is rough, so it doubles until the endpoint refuses again. */
export function firstRate(callsPerSecond: number, nowMs: number): LearnedRate {
  return settleAt(callsPerSecond, STEP.most, nowMs);
}

export function afterAnswers(rate: LearnedRate, calls: number, nowMs: number): LearnedRate {
  const { callsPerSecond, step } = rate;
  const answered = rate.answered + calls;
  const isProven = answered >= Math.max(CALLS_TO_PROVE, Math.floor(callsPerSecond));
  if (!isProven || nowMs < rate.probeAtMs) return { ...rate, answered };
  const proven = settleAt(callsPerSecond, Math.min(STEP.most, step * STEP.growth), nowMs);
  return { ...proven, callsPerSecond: callsPerSecond * (1 + step) };
}

export function afterRefusal(
  rate: LearnedRate,
  answeredInLastSecond: number,
  nowMs: number,
): LearnedRate {
  const { callsPerSecond, provenCallsPerSecond, step } = rate;
  if (callsPerSecond > provenCallsPerSecond) {
    const fallback = settleAt(provenCallsPerSecond, Math.max(STEP.least, step / 4), nowMs);
    return step > STEP.coarse ? fallback : { ...fallback, probeAtMs: nowMs + REST_MS };
  }
  const refusals = rate.refusals + 1;
  if (refusals < PERSISTENT_REFUSALS || nowMs - rate.changedAtMs < SECOND_MS) {
    const probeAtMs = Math.max(rate.probeAtMs, nowMs + SECOND_MS);
    return { ...rate, refusals, answered: 0, probeAtMs };
  }
  // With nothing served the rate is far off, or a quota has run out: the search starts again.
  if (answeredInLastSecond === 0) return firstRate(callsPerSecond / 4, nowMs);
  // Never below what it has just been seen to serve.
  const served = Math.min(callsPerSecond, answeredInLastSecond);
  return settleAt(Math.max(callsPerSecond * CUT, served), STEP.least, nowMs);
}

function settleAt(wanted: number, step: number, nowMs: number): LearnedRate {
  const callsPerSecond = Math.max(LOWEST_CALLS_PER_SECOND, wanted);
  return {
    callsPerSecond,
    provenCallsPerSecond: callsPerSecond,
    step,
    changedAtMs: nowMs,
    probeAtMs: nowMs + SECOND_MS,
    answered: 0,
    refusals: 0,
  };
}
