import type { Formula } from "./formulas.ts";
import { INVARIANTS } from "./invariants.ts";
import { ASSUMPTIONS, type Draws, drawSeasons } from "./market.ts";
import { measure } from "./measure.ts";
import { POPULATIONS } from "./populations.ts";

export type BenchFigures = ReturnType<typeof runBench>;

/** `meanScores` and `positiveShares` follow the order of `populations`, and `holds` that of `invariants`. */
export function runBench(formulas: readonly Formula[]) {
  const seasons = drawSeasons();
  return {
    assumptions: ASSUMPTIONS,
    populations: Object.values(POPULATIONS).map(({ label }) => label),
    invariants: INVARIANTS.map(({ statement }) => statement),
    formulas: formulas.map((formula) => judge(formula, seasons)),
  };
}

/** Each result that should stop a release. */
export function findFaults({ formulas, invariants }: BenchFigures): string[] {
  return formulas.flatMap(({ name, isRejected, holds }) => {
    const broken = invariants.filter((_, index) => !holds[index]);
    if (!isRejected) return broken.map((statement) => `${name} breaks an invariant: ${statement}.`);
    return broken.length === 0 ? [`${name} is rejected, yet passes every invariant.`] : [];
  });
}

function judge(formula: Formula, seasons: readonly Draws[]) {
  const { name, description, isRejected } = formula;
  const measurements = measure(formula, seasons);
  return {
    name,
    description,
    isRejected,
    meanScores: Object.values(measurements.samples).map(({ mean }) => rounded(mean, 4)),
    positiveShares: Object.values(measurements.samples).map(({ scores }) =>
      rounded(scores.filter((score) => score > 0).length / scores.length, 2),
    ),
    breakEvenSkill: rounded(measurements.breakEvenSkill, 2),
    coinBeatsSkill: rounded(measurements.coinBeatsSkill, 2),
    holds: INVARIANTS.map((invariant) => invariant.holds(measurements)),
  };
}

function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits));
}
