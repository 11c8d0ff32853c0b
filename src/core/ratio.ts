import { assert, defined } from "./errors.ts";
import { ascending, clamp, roundDiv } from "./integer-math.ts";

/** An exact fraction, so that no score depends on floating point. `d` is positive. */
export interface Ratio {
  n: bigint;
  d: bigint;
}

export const BPS = 10_000;

export function ratio(numerator: bigint | number, denominator: bigint | number = 1): Ratio {
  assert(denominator > 0, "the denominator is positive");
  return { n: BigInt(numerator), d: BigInt(denominator) };
}

export const fromBps = (bps: number): Ratio => ratio(bps, BPS);

export const add = (a: Ratio, b: Ratio): Ratio => ratio(a.n * b.d + b.n * a.d, a.d * b.d);
export const times = (a: Ratio, factor: number): Ratio => ratio(a.n * BigInt(factor), a.d);
export const subtract = (a: Ratio, b: Ratio): Ratio => add(a, times(b, -1));
export const divide = (a: Ratio, b: Ratio): Ratio => ratio(a.n * b.d, a.d * b.n);
export const mean = (a: Ratio, b: Ratio): Ratio => divide(add(a, b), ratio(2));

export const compare = (a: Ratio, b: Ratio): number => ascending(a.n * b.d, b.n * a.d);
export const atLeast = (a: Ratio, b: Ratio): boolean => compare(a, b) >= 0;
export const larger = (a: Ratio, b: Ratio): Ratio => (atLeast(a, b) ? a : b);
export const smaller = (a: Ratio, b: Ratio): Ratio => (atLeast(a, b) ? b : a);

export function median(values: readonly Ratio[]): Ratio {
  const sorted = values.toSorted(compare);
  const lower = defined(sorted[Math.floor((sorted.length - 1) / 2)], "at least one value");
  return sorted.length % 2 === 1 ? lower : mean(lower, defined(sorted[sorted.length / 2]));
}

/** The nearest integer, halves toward +∞, held within what a JSON number can carry. */
export function round(value: Ratio): number {
  const nearest = Number(roundDiv(value.n, value.d));
  return clamp(nearest, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
}

export const toBps = (value: Ratio): number => round(times(value, BPS));

/** 100 less a penalty, and never under 0. */
export const pointsAfter = (penalty: Ratio): Ratio =>
  larger(ratio(0), subtract(ratio(100), penalty));

/** 100 up to `fullAtBps`, then falling in a line to 0 at `zeroAtBps`. */
export function fallingPoints(value: Ratio, fullAtBps: number, zeroAtBps: number): Ratio {
  const excess = larger(ratio(0), subtract(value, fromBps(fullAtBps)));
  return pointsAfter(times(divide(excess, fromBps(zeroAtBps - fullAtBps)), 100));
}

/** `12.5%`. */
export const asPercent = (share: Ratio): string => `${round(times(share, 1000)) / 10}%`;

/** `1.25×`. */
export const asMultiple = (value: Ratio): string => `${round(times(value, 100)) / 100}×`;
