import { type Random, seededRandom } from "../../src/core/seeded-random.ts";

export const ASSUMPTIONS = {
  seasons: 4000,
  days: 30,
  marketVolatility: 0.6,
  trackingError: 0.3,
  /** A skilled agent's annualised information ratio. */
  skill: 1.3,
  seed: "ranking-bench",
} as const;

export const DAYS_IN_YEAR = 365;

const CRASH_CHANCE = 0.01;

/** One season's chance, by day. Every population lives through the same seasons. */
export interface Draws {
  marketReturns: Float64Array;
  /** Mean 0 and variance 1. */
  luck: Float64Array;
  /** The same mean and variance, with half of the variance in rare crashes. */
  crashingLuck: Float64Array;
  isBull: boolean;
}

export function drawSeasons(): Draws[] {
  const random = seededRandom(ASSUMPTIONS.seed);
  const dailyVolatility = ASSUMPTIONS.marketVolatility / Math.sqrt(DAYS_IN_YEAR);
  const seasons: Draws[] = [];
  while (seasons.length < ASSUMPTIONS.seasons) {
    const marketReturns = new Float64Array(ASSUMPTIONS.days).map(
      () => dailyVolatility * normal(random),
    );
    const isBull = marketReturns.reduce((growth, change) => growth * (1 + change), 1) > 1;
    const drawnLuck = marketReturns.map(() => normal(random));
    // Each run of luck is also played in mirror image, so that the sample holds no luck on average.
    for (const luck of [drawnLuck, drawnLuck.map((value) => -value)]) {
      const crashingLuck = luck.map((value) => Math.SQRT1_2 * (value + crash(random)));
      seasons.push({ marketReturns, luck, crashingLuck, isBull });
    }
  }
  return seasons;
}

/** Box and Muller's transform. */
function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** A small gain on most days, which pays exactly for the rare large loss. */
function crash(random: Random): number {
  const loss = random() < CRASH_CHANCE ? 1 : 0;
  return (CRASH_CHANCE - loss) / Math.sqrt(CRASH_CHANCE * (1 - CRASH_CHANCE));
}
