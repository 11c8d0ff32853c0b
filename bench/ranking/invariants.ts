import type { Measurements, Sample } from "./measure.ts";

export interface Invariant {
  statement: string;
  holds(measurements: Measurements): boolean;
}

/** A jump is a move of more than a fiftieth of what luck does to a score. */
const LARGEST_SMOOTH_MOVE = 0.02;

export const INVARIANTS: readonly Invariant[] = [
  {
    statement: "Cash scores zero",
    holds: ({ samples }) => isAlwaysZero(samples.cash),
  },
  {
    statement: "The benchmark scores zero at any exposure",
    holds: ({ samples }) => isAlwaysZero(samples.index) && isAlwaysZero(samples.index20),
  },
  {
    statement: "With skill, more exposure scores more",
    holds: ({ samples }) => isRising([samples.skill20, samples.skill60, samples.skill]),
  },
  {
    statement: "Full skill beats a coin flip at the floor",
    holds: ({ samples }) => isRising([samples.coin20, samples.skill]),
  },
  {
    statement: "Break-even skill is above 0 and at most 1",
    holds: ({ breakEvenSkill }) => breakEvenSkill > 0 && breakEvenSkill <= 1,
  },
  {
    statement: "Luck, variance and skew never pay on average",
    holds: ({ samples: { cash, coin, coin20, wildCoin, crashingCoin } }) =>
      [coin, coin20, wildCoin, crashingCoin].every(({ mean }) => mean <= cash.mean) &&
      wildCoin.mean <= coin.mean,
  },
  {
    statement: "Score rises with skill",
    holds: ({ samples }) =>
      isRising([samples.antiSkill, samples.coin, samples.weakSkill, samples.skill]),
  },
  {
    statement: "Skill wins in bull and bear markets",
    holds: ({ samples: { skill, coin, index, cash } }) =>
      [coin, index, cash].every(
        (rival) => skill.bullMean > rival.bullMean && skill.bearMean > rival.bearMean,
      ),
  },
  {
    statement: "A 2 bps change in a price cannot make the score jump",
    holds: ({ largestJump }) => largestJump <= LARGEST_SMOOTH_MOVE,
  },
];

function isAlwaysZero({ scores }: Sample): boolean {
  return scores.every((score) => score === 0);
}

function isRising(samples: readonly Sample[]): boolean {
  return samples.slice(1).every(({ mean }, index) => mean > (samples[index]?.mean ?? mean));
}
