import { clamp } from "../core/integer-math.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../core/time.ts";
import type { EndpointView, LearnedLimits, Observation } from "./budget-messages.ts";
import type { StatedLimits } from "./endpoint.ts";
import type { Failure } from "./failure.ts";

/** What is known of one endpoint. It is stored, so every field is optional. */
export interface EndpointState {
  limits?: LearnedLimits & { expiresAtMs: number };
  rate?: LearnedRate;
  chainCheckedAtMs?: number;
  /** Refusals for rate since the last answer. */
  throttling?: { sinceMs: number; count: number };
  throttledAtMs?: number;
  pausedUntilMs?: number;
  outage?: { sinceMs: number; untilMs: number; cause: string };
}

const DEFAULT_BATCH = 100;
/** Learned limits expire, since providers change them. */
const LIMITS_LAST_MS = 6 * HOUR_MS;
const RATE_LASTS_MS = HOUR_MS;
const CHAIN_CHECK_LASTS_MS = 10 * MINUTE_MS;
/**
 * The lowest first estimate of a rate. An endpoint may answer almost nothing when one batch exceeds
 * its rate.
 */
const LEAST_FIRST_RATE = 4;
const PAUSE_MS = { least: 100, most: 8 * SECOND_MS, mostWhenAsked: HOUR_MS };
const DOWN_MS = { least: 5 * SECOND_MS, afterTimeout: 30 * SECOND_MS, most: 5 * MINUTE_MS };

export function forgetStale(state: EndpointState, nowMs: number): void {
  if (state.limits && state.limits.expiresAtMs <= nowMs) delete state.limits;
  if (nowMs - (state.throttledAtMs ?? nowMs) > RATE_LASTS_MS) {
    delete state.rate;
    delete state.throttling;
  }
}

export function viewOf(state: EndpointState, stated: StatedLimits, nowMs: number): EndpointView {
  const { limits, chainCheckedAtMs = -Infinity, outage, pausedUntilMs = 0 } = state;
  return {
    batch: Math.min(stated.batch ?? DEFAULT_BATCH, limits?.batch ?? Infinity),
    logs: lowest(stated.logs, limits?.logs),
    ...(stated.only === "logs" && { servesOnlyLogs: true }),
    lacksStateAt: limits?.lacksStateAt,
    shortcuts: limits?.shortcuts,
    isChainChecked: nowMs - chainCheckedAtMs < CHAIN_CHECK_LASTS_MS,
    isDown: outage !== undefined && nowMs < outage.untilMs,
    pausedForMs: Math.max(0, pausedUntilMs - nowMs),
  };
}

/** Undefined for an endpoint that has no stated rate and has never throttled. */
export function rateOf(state: EndpointState, stated: StatedLimits): number | undefined {
  return lowest(stated.rate, state.rate?.callsPerSecond);
}

export function applyObservation(
  state: EndpointState,
  seen: Observation,
  { atMs, answeredInLastSecond }: { atMs: number; answeredInLastSecond: number },
): void {
  if (seen.learned) learnLimits(state, seen.learned, atMs);
  if (seen.isChainChecked) state.chainCheckedAtMs = atMs;
  if (seen.answered > 0) {
    delete state.outage;
    delete state.throttling;
  }
  if (seen.failure?.kind === "throttled") {
    pause(state, seen.failure, atMs);
    learnRate(state, answeredInLastSecond, atMs);
  } else if (seen.failure) markDown(state, seen.failure, atMs);
  else if (state.rate) state.rate = afterAnswers(state.rate, seen.answered, atMs);
}

function learnLimits(state: EndpointState, learned: LearnedLimits, atMs: number): void {
  const known = state.limits ?? { expiresAtMs: atMs + LIMITS_LAST_MS };
  state.limits = {
    expiresAtMs: known.expiresAtMs,
    batch: lowest(known.batch, learned.batch),
    // An endpoint that refuses even one block has no range to learn: it serves no logs for now.
    logs: learned.logs === 0 ? undefined : lowest(known.logs, learned.logs),
    lacksStateAt: highest(known.lacksStateAt, learned.lacksStateAt),
    shortcuts: { ...known.shortcuts, ...learned.shortcuts },
  };
}

/**
 * The pause equals the time throttled so far. That doubles it each time, however many readers
 * report.
 */
function pause(state: EndpointState, { retryAfterMs = 0 }: Failure, atMs: number): void {
  const { sinceMs, count } = state.throttling ?? { sinceMs: atMs, count: 0 };
  const backOffMs = clamp(atMs - sinceMs, PAUSE_MS.least, PAUSE_MS.most);
  const pauseMs = clamp(retryAfterMs, backOffMs, PAUSE_MS.mostWhenAsked);
  state.throttling = { sinceMs, count: count + 1 };
  state.throttledAtMs = atMs;
  state.pausedUntilMs = Math.max(state.pausedUntilMs ?? 0, atMs + pauseMs);
}

function learnRate(state: EndpointState, answered: number, atMs: number): void {
  const isPersistent = (state.throttling?.count ?? 0) >= PERSISTENT_REFUSALS;
  if (state.rate) state.rate = afterRefusal(state.rate, answered, atMs);
  else if (isPersistent) state.rate = firstRate(Math.max(answered, LEAST_FIRST_RATE), atMs);
}

function markDown(
  state: EndpointState,
  { kind, cause, retryAfterMs }: Failure,
  atMs: number,
): void {
  const sinceMs = state.outage?.sinceMs ?? atMs;
  const leastMs = kind === "timeout" ? DOWN_MS.afterTimeout : DOWN_MS.least;
  state.outage = { sinceMs, untilMs: atMs + clamp(atMs - sinceMs, leastMs, DOWN_MS.most), cause };
  if (retryAfterMs) state.pausedUntilMs = atMs + Math.min(retryAfterMs, PAUSE_MS.most);
  // After a real outage another node may answer at this URL, so its chain id is checked again.
  if (atMs - sinceMs >= DOWN_MS.least) delete state.chainCheckedAtMs;
}

function lowest(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.min(a, b);
}

function highest(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.max(a, b);
}

// An endpoint's rate is learned as in TCP congestion control: cut on a refusal, then probe upwards,
// slowly near the last refusal and faster the longer none comes.

interface LearnedRate {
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

/** One refusal only causes a pause. This many are taken as a rate limit. */
const PERSISTENT_REFUSALS = 3;

const LOWEST_CALLS_PER_SECOND = 0.5;
const CALLS_TO_PROVE = 3;
const CUT = 0.7;
const STEP = { least: 0.02, coarse: 0.25, most: 1, growth: 1.5 };
/** A small step that failed has found the limit, which is then left alone for a while. */
const REST_MS = 20 * SECOND_MS;

/** The first guess is rough, so it doubles until the endpoint refuses again. */
function firstRate(callsPerSecond: number, nowMs: number): LearnedRate {
  return settleAt(callsPerSecond, STEP.most, nowMs);
}

function afterAnswers(rate: LearnedRate, calls: number, nowMs: number): LearnedRate {
  const { callsPerSecond, step } = rate;
  const answered = rate.answered + calls;
  const isProven = answered >= Math.max(CALLS_TO_PROVE, Math.floor(callsPerSecond));
  if (!isProven || nowMs < rate.probeAtMs) return { ...rate, answered };
  const proven = settleAt(callsPerSecond, Math.min(STEP.most, step * STEP.growth), nowMs);
  return { ...proven, callsPerSecond: callsPerSecond * (1 + step) };
}

function afterRefusal(rate: LearnedRate, answeredInLastSecond: number, nowMs: number): LearnedRate {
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
