import { ascending } from "../../core/integer-math.ts";
import type {
  AdmissionRefusal,
  Candidate,
  Close,
  Instrument,
  Quote,
} from "../../protocol/arena/universe.ts";
import { closeOrCarry, type DayReading, gapBetween, refuseSources } from "./decide-close.ts";

export const HISTORY_DAYS = 31;

export const MIN_THRESHOLD_BPS = 20;
export const MAX_THRESHOLD_BPS = 300;

/** The nearest-rank 90th percentile of 31 gaps is the 28th smallest. */
const GAP_RANK = Math.ceil(0.9 * HISTORY_DAYS);

const DOLLAR = 10n ** 18n;
const PEG_TOLERANCE = DOLLAR / 50n;

export interface Measurements {
  /** The quotes for the hour before the newest final block. */
  current: readonly Quote[];
  /** The closes before the manifest, oldest first. */
  readings: readonly DayReading[];
}

export type Verdict = { instrument: Instrument; history: Close[] } | { refusal: AdmissionRefusal };

/** Admits a candidate whose token and pools are real, or refuses it with the measured figure. */
export function judgeCandidate(
  candidate: Candidate,
  { current, readings }: Measurements,
  minDepthUsd: number,
): Verdict {
  const { instrumentId } = candidate;
  const refuse = (reason: AdmissionRefusal["reason"], detail: string) => ({
    refusal: { instrumentId, reason, detail },
  });

  const unusable = refuseSources(current, minDepthUsd);
  if (unusable) return refuse(unusable.reason, unusable.detail);

  const { answeredDays, gapBps, thresholdBps } = measureThreshold(instrumentId, readings);
  if (thresholdBps === null) {
    const detail = `Its pools answered at ${answeredDays} of the last ${HISTORY_DAYS} closes; a threshold needs ${GAP_RANK}.`;
    return refuse("no-answer", detail);
  }
  if (thresholdBps > MAX_THRESHOLD_BPS) {
    const detail = `The two protocols differ by ${gapBps} bps at the 90th percentile, so its threshold would be ${thresholdBps} bps; the most allowed is ${MAX_THRESHOLD_BPS}.`;
    return refuse("disagreement", detail);
  }

  const instrument = { ...candidate, thresholdBps };
  const history = closeHistory(instrument, minDepthUsd, readings);
  if (history.length === 0) {
    const detail = `Its depth was under $${minDepthUsd} at each of the last ${HISTORY_DAYS} closes.`;
    return refuse("too-thin", detail);
  }
  if (history.every(isAtPeg)) {
    return refuse("stablecoin", "Each of its earlier closes was within 2% of one dollar.");
  }
  return { instrument, history };
}

/** The gap at the 90th percentile and the threshold that it gives: null if too few days answered. */
export function measureThreshold(instrumentId: string, readings: readonly DayReading[]) {
  // A day without an answer counts as the widest gap, so it falls off the end of this list.
  const gaps = readings
    .flatMap((reading) => gapBetween(reading.quotes.get(instrumentId) ?? []) ?? [])
    .sort(ascending);
  const gapBps = gaps[GAP_RANK - 1] ?? null;
  const thresholdBps = gapBps === null ? null : Math.max(MIN_THRESHOLD_BPS, 3 * gapBps);
  return { answeredDays: gaps.length, gapBps, thresholdBps };
}

/**
 * Closes before the season are refused like any other, but count toward no suspension. They begin
 * at the first that was accepted, since before it there is no price to carry.
 */
export function closeHistory(
  instrument: Instrument,
  minDepthUsd: number,
  readings: readonly DayReading[],
): Close[] {
  const history: Close[] = [];
  for (const reading of readings) {
    const before = { price: history.at(-1)?.price ?? "0", refusalsInRow: 0 };
    const close = closeOrCarry(instrument, minDepthUsd, reading, before);
    if (history.length > 0 || !close.carried) history.push({ ...close, refusalsInRow: 0 });
  }
  return history;
}

export function isAtPeg({ price }: Close): boolean {
  const offset = BigInt(price) - DOLLAR;
  return -PEG_TOLERANCE <= offset && offset <= PEG_TOLERANCE;
}
