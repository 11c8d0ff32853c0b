import { defined } from "../core/errors.ts";

/** One unit of weight around a value. Its tails are heavy, so a search that misses doubles its stride. */
interface Bump {
  center: number;
  spread: number;
}

export type Distribution = readonly Bump[];

const MIN_SPREAD = 0.1;

export function around(center: number, spread: number): Bump {
  return { center, spread: Math.max(MIN_SPREAD, spread) };
}

export interface Fit {
  distribution: Distribution;
  /** That of each sample's own bump. */
  spread: number;
}

/**
 * A bump on each sample, as wide as samples lie apart. More stand for what a few samples may not
 * show: one or two skipped beats, and any other surprise.
 */
export function fitSamples(samples: readonly number[]): Fit {
  const sorted = [...samples].sort((a, b) => a - b);
  const reach = Math.ceil(Math.sqrt(sorted.length) / 2);
  const spans = sorted.slice(reach).map((value, index) => value - defined(sorted[index]));
  // Spans that reach from one cluster of samples to the next are among the longer ones.
  const { spread } = around(0, quantile(spans, 1 / 3) / 2);
  const typical = quantile(sorted, 1 / 2);
  const jitter = quantile(
    sorted.map((value) => Math.abs(value - typical)),
    1 / 2,
  );
  const unseen = [
    around(2 * typical, jitter),
    around(3 * typical, jitter),
    around(typical, typical),
  ];
  return { distribution: [...sorted.map((value) => around(value, spread)), ...unseen], spread };
}

export function quantile(values: readonly number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.floor(values.length * share)] ?? 0;
}

/** Up to a constant, which differences cancel. */
function weightBelow(distribution: Distribution, value: number): number {
  let weight = 0;
  for (const { center, spread } of distribution) {
    weight += (value - center) / (2 * (spread + Math.abs(value - center)));
  }
  return weight;
}

/** The value that halves the weight between two others. */
export function medianBetween(distribution: Distribution, least: number, most: number): number {
  const half = (weightBelow(distribution, least) + weightBelow(distribution, most)) / 2;
  let [low, high] = [least, most];
  while (high - low > 0.25) {
    const middle = (low + high) / 2;
    if (weightBelow(distribution, middle) < half) low = middle;
    else high = middle;
  }
  return (low + high) / 2;
}

/** The halvings that find a value to the nearest unit. A sample may not help to find itself. */
export function bitsToFind(
  { distribution, spread }: Fit,
  value: number,
  isSample: boolean,
): number {
  const weightNear = (bumps: Distribution) =>
    weightBelow(bumps, value + 0.5) - weightBelow(bumps, value - 0.5);
  const own = isSample ? [around(value, spread)] : [];
  const share = (weightNear(distribution) - weightNear(own)) / (distribution.length - own.length);
  return -Math.log2(Math.max(share, Number.EPSILON));
}
