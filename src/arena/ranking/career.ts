import { sum } from "../../core/integer-math.ts";

/** With fewer seasons than this, a mean score is mostly luck, and only the count is shown. */
export const CAREER_MIN_SEASONS = 32;

/** Student's t for 95% at the fewest seasons allowed. With more, it errs on the wide side. */
const T_95 = 2.04;

export interface CareerFigure {
  seasons: number;
  meanScoreBps: number;
  /** The 95% interval of the mean. */
  lowScoreBps: number;
  highScoreBps: number;
}

/** From one score for each closed season, or null while there are too few. */
export function careerFigure(scoresBps: readonly number[]): CareerFigure | null {
  const seasons = scoresBps.length;
  if (seasons < CAREER_MIN_SEASONS) return null;
  const mean = sum(scoresBps) / seasons;
  const variance = sum(scoresBps.map((score) => (score - mean) ** 2)) / (seasons - 1);
  const margin = T_95 * Math.sqrt(variance / seasons);
  return {
    seasons,
    meanScoreBps: Math.round(mean),
    lowScoreBps: Math.floor(mean - margin),
    highScoreBps: Math.ceil(mean + margin),
  };
}
