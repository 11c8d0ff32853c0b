import { sum } from "../../core/integer-math.ts";
import type { Thesis } from "../../protocol/arena/intent.ts";
import type { Season } from "../../protocol/arena/season.ts";
import { listOf } from "./prose.ts";

export const PICK_COUNT = 3;

const THIRD_BPS = 3333;

/** A third of the book, unless the season's cap is lower. */
export function thirdBps({ positionCapBps }: Pick<Season, "positionCapBps">): number {
  return Math.min(THIRD_BPS, positionCapBps);
}

/** An agent abstains rather than stretch its method to reach a season's participation floor. */
export function abstainUnderFloor({ participationFloorBps }: Season, thesis: Thesis): Thesis {
  const totalBps = sum(thesis.allocations.map(({ weightBps }) => weightBps));
  if (totalBps === 0 || totalBps >= participationFloorBps) return thesis;
  const picks = listOf(thesis.allocations.map(({ instrumentId }) => instrumentId));
  const why = `The method picks ${picks}, for ${totalBps} bps of the book. That is under this season's floor of ${participationFloorBps} bps, so it abstains.`;
  return { ...thesis, allocations: [], declined: `${why} ${thesis.declined}` };
}
