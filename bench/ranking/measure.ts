import type { Formula } from "./formulas.ts";
import { ASSUMPTIONS, type Draws } from "./market.ts";
import {
  emptyMarks,
  POPULATIONS,
  type Population,
  type PopulationName,
  playSeason,
} from "./populations.ts";

const NUDGE = 0.0002;
const NUDGED_SEASONS = 300;

/** One population's scores under one formula. */
export interface Sample {
  scores: Float64Array;
  mean: number;
  bullMean: number;
  bearMean: number;
}

export interface Measurements {
  samples: Record<PopulationName, Sample>;
  /** The information ratio at which the mean score is zero. Zero when luck alone earns that. */
  breakEvenSkill: number;
  /** The share of pairings in which a coin flip outscores a skilled agent. */
  coinBeatsSkill: number;
  /** The most that 2 bps on one close moved a score, in standard deviations of a coin flip's. */
  largestJump: number;
}

export function measure(formula: Formula, seasons: readonly Draws[]): Measurements {
  const sample = (population: Population) => sampleScores(formula, population, seasons);
  const samples = Object.fromEntries(
    Object.entries(POPULATIONS).map(([name, population]) => [name, sample(population)]),
  ) as Measurements["samples"];
  const meanAt = (informationRatio: number) =>
    sample({ ...POPULATIONS.skill, informationRatio }).mean;
  return {
    samples,
    breakEvenSkill: findBreakEven(samples, meanAt),
    coinBeatsSkill: shareAbove(samples.coin.scores, samples.skill.scores),
    largestJump: largestNudge(formula, seasons) / standardDeviation(samples.coin),
  };
}

function sampleScores(formula: Formula, population: Population, seasons: readonly Draws[]): Sample {
  const marks = emptyMarks();
  const ofOneKey = new Float64Array(seasons.length);
  seasons.forEach((draws, index) => {
    ofOneKey[index] = formula.score(playSeason(population, draws, marks));
  });
  const scores = bestOf(population.keys ?? 1, ofOneKey);
  const bull = { total: 0, count: 0 };
  const bear = { total: 0, count: 0 };
  seasons.forEach((draws, index) => {
    const market = draws.isBull ? bull : bear;
    market.total += scores[index] ?? 0;
    market.count += 1;
  });
  return {
    scores,
    mean: (bull.total + bear.total) / seasons.length,
    bullMean: bull.total / bull.count,
    bearMean: bear.total / bear.count,
  };
}

/** Each key takes another season's luck. Every second season only mirrors the one before it. */
function bestOf(keys: number, scores: Float64Array): Float64Array {
  if (keys === 1) return scores;
  return scores.map((first, index) => {
    let best = first;
    for (let key = 1; key < keys; key++) {
      best = Math.max(best, scores[(index + 2 * key) % scores.length] ?? best);
    }
    return best;
  });
}

/** Two secant steps, which suffice because the mean score is nearly linear in skill. */
function findBreakEven(
  { coin, skill }: Measurements["samples"],
  meanAt: (informationRatio: number) => number,
): number {
  if (coin.mean >= 0) return 0;
  const estimate = (ASSUMPTIONS.skill * coin.mean) / (coin.mean - skill.mean);
  const mean = meanAt(estimate);
  return estimate - (mean * (estimate - ASSUMPTIONS.skill)) / (mean - skill.mean);
}

/** Over every pairing of a score from each list. */
function shareAbove(scores: Float64Array, rivals: Float64Array): number {
  const sortedRivals = rivals.toSorted();
  let beaten = 0;
  let wins = 0;
  for (const score of scores.toSorted()) {
    while ((sortedRivals[beaten] ?? Number.POSITIVE_INFINITY) < score) beaten++;
    wins += beaten;
  }
  return wins / (scores.length * rivals.length);
}

function largestNudge(formula: Formula, seasons: readonly Draws[]): number {
  const marks = emptyMarks();
  let largest = 0;
  for (const population of [POPULATIONS.index, POPULATIONS.coin, POPULATIONS.skill]) {
    seasons.slice(0, NUDGED_SEASONS).forEach((draws, index) => {
      const before = formula.score(playSeason(population, draws, marks));
      const day = index % ASSUMPTIONS.days;
      marks.bookCents[day] = Math.floor((marks.bookCents[day] ?? 0) * (1 + NUDGE));
      largest = Math.max(largest, Math.abs(formula.score(marks) - before));
    });
  }
  return largest;
}

function standardDeviation({ scores, mean }: Sample): number {
  return Math.sqrt(scores.reduce((total, score) => total + (score - mean) ** 2, 0) / scores.length);
}
