import { defined } from "../core/errors.ts";
import { bitsToFind, type Distribution, fitSamples, quantile } from "./distribution.ts";

/** The block of each nonce whose block is known. */
export type Located = ReadonlyMap<number, number>;

/** Towards higher nonces, or lower. */
export type Direction = 1 | -1;

/** In probes. */
interface Cost {
  predicted: number;
  bisected: number;
}

/** A wallet's rhythm, as far as its located transactions show one. All lengths are in blocks. */
export interface Schedule {
  /** From `startOfWait` to the transaction. */
  waits: Distribution;
  /** The period of the wallet's clock, or null when each wait starts at the last transaction. */
  beat: number | null;
  /** The standard deviation of the gaps. */
  deviation: number;
  /** What prediction costs for a transaction, on average. */
  probes: number;
  /** What each known gap would have cost to find, by its higher nonce. */
  costs: Map<number, Cost>;
}

const MAX_SAMPLES = 192;
/** Prediction takes more rounds, so it must save a fifth of the probes. */
const WORTHWHILE = 0.8;
/** A few samples overstate what prediction costs, as each rare gap is then a surprise. */
const FEW_SAMPLES = 32;
const WORTHWHILE_ON_FEW = 0.9;
/** How many transactions are averaged to find a clock's beat behind their jitter. */
const BEATS_AVERAGED = 8;
const MISSES_TO_STRAY = 4;

/** The higher nonce of each pair of neighbours that are both located. */
export function knownGaps(located: Located): number[] {
  return [...located.keys()].filter((nonce) => located.has(nonce - 1)).sort((a, b) => a - b);
}

/** The schedule that would have found the known gaps most cheaply, or null if bisection would. */
export function learnSchedule(located: Located): Schedule | null {
  const nonces = knownGaps(located);
  const gaps = nonces.map((nonce) => gapBefore(located, nonce));
  const beat = beatOf(gaps);
  const drifting = backTest(located, nonces, null);
  const clocked = beat === null ? drifting : backTest(located, nonces, beat);
  const best = clocked.probes < drifting.probes ? clocked : drifting;

  const bisected = mean([...best.costs.values()].map((cost) => cost.bisected));
  const worthwhile = nonces.length < FEW_SAMPLES ? WORTHWHILE_ON_FEW : WORTHWHILE;
  if (best.probes >= worthwhile * bisected) return null;
  const meanGap = mean(gaps);
  return { ...best, deviation: Math.sqrt(mean(gaps.map((gap) => (gap - meanGap) ** 2))) };
}

function gapBefore(located: Located, nonce: number): number {
  return defined(located.get(nonce)) - defined(located.get(nonce - 1));
}

/** The mean of the gaps near the median, which leaves skipped beats out. */
function beatOf(gaps: readonly number[]): number | null {
  const median = quantile(gaps, 1 / 2);
  const single = gaps.filter((gap) => Math.abs(gap - median) < median / 4);
  return single.length === 0 ? null : mean(single);
}

function backTest(located: Located, nonces: readonly number[], beat: number | null) {
  const waits = nonces.map(
    (nonce) => defined(located.get(nonce)) - startOfWait(located, nonce, 1, beat),
  );
  const isSample = (index: number) => index % Math.ceil(waits.length / MAX_SAMPLES) === 0;
  const fit = fitSamples(waits.filter((_, index) => isSample(index)));
  const costs = new Map(
    nonces.map((nonce, index): [number, Cost] => {
      const bits = bitsToFind(fit, defined(waits[index]), isSample(index));
      // Even a sure guess takes a probe on each side.
      const predicted = Math.max(2, bits + 0.5);
      // Bisection shares a transaction's path with its neighbour's until a probe parts them.
      const bisected = Math.log2(2 * gapBefore(located, nonce) + 1);
      return [nonce, { predicted, bisected }];
    }),
  );
  const probes = mean([...costs.values()].map((cost) => cost.predicted));
  return { waits: fit.distribution, beat, probes, costs };
}

/** Where the located neighbour was due: its own block or, on a clock, the beat nearest to it. */
export function startOfWait(
  located: Located,
  nonce: number,
  direction: Direction,
  beat: number | null,
): number {
  const neighbour = defined(located.get(nonce - direction));
  if (beat === null) return neighbour;
  const offsets: number[] = [];
  for (let back = 1; back <= BEATS_AVERAGED; back++) {
    const block = located.get(nonce - back * direction);
    if (block === undefined) break;
    offsets.push(block - neighbour - beat * Math.round((block - neighbour) / beat));
  }
  return neighbour + mean(offsets);
}

/** Whether the gaps that lead up to a nonce have stopped following the schedule. */
export function hasStrayed({ costs }: Schedule, nonce: number, direction: Direction): boolean {
  const nearest = direction === 1 ? nonce - 1 : nonce + 2;
  return Array.from({ length: MISSES_TO_STRAY }, (_, back) =>
    costs.get(nearest - back * direction),
  ).every((cost) => cost !== undefined && cost.predicted > cost.bisected);
}

function mean(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0) / values.length;
}
