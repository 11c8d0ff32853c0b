import { defined } from "../core/errors.ts";
import type { Point } from "./knowledge.ts";

/** A nonce was used after block `low` and no later than block `high`. */
export interface Bracket {
  nonce: number;
  low: Point;
  high: Point;
}

/** Both lists ascend, and the points enclose every nonce. */
export function bracketsOf(points: readonly Point[], nonces: readonly number[]): Bracket[] {
  let index = 0;
  return nonces.map((nonce) => {
    while (defined(points[index], "a point past the nonce").nonce <= nonce) index++;
    const low = defined(points[index - 1], "a point before the nonce");
    return { nonce, low, high: defined(points[index]) };
  });
}

export function widthOf({ low, high }: Bracket): number {
  return high.block - low.block;
}

export function middleOf({ low, high }: Bracket): number {
  return Math.floor((low.block + high.block) / 2);
}
