import { sum } from "../../core/integer-math.ts";
import type { Thesis } from "../../protocol/arena/intent.ts";
import { WHOLE_BOOK_BPS } from "../../protocol/arena/limits.ts";
import type { Season } from "../../protocol/arena/season.ts";
import type { AgentInput } from "../agent.ts";
import { listOf } from "./prose.ts";
import { tradableSeries } from "./signals.ts";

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

export interface RankedInstrument {
  instrumentId: string;
  signal: number;
}

/** The instruments that are not suspended, from the highest signal to the lowest. */
export function rankBy(
  input: AgentInput,
  signalOf: (closes: number[]) => number,
): RankedInstrument[] {
  return tradableSeries(input)
    .map(({ instrumentId, closes }) => {
      const signal = signalOf(closes);
      if (!Number.isNaN(signal)) return { instrumentId, signal };
      throw new Error(`The signal of ${instrumentId} is NaN, from ${closes.length} closes.`);
    })
    .sort((left, right) => right.signal - left.signal);
}

/** Holds the first `count` in equal parts within the cap, and abstains if that is under the floor. */
export function holdTop<Pick extends { instrumentId: string }>(
  { season }: AgentInput,
  ranked: readonly Pick[],
  prose: {
    count?: number;
    thesis(pick: Pick): string;
    declined(rest: Pick[]): string;
    blindSpots: string;
  },
): Thesis {
  const { count = PICK_COUNT, thesis, declined, blindSpots } = prose;
  const weightBps = Math.min(season.positionCapBps, Math.floor(WHOLE_BOOK_BPS / count));
  return abstainUnderFloor(season, {
    allocations: ranked
      .slice(0, count)
      .map((pick) => ({ instrumentId: pick.instrumentId, weightBps, thesis: thesis(pick) })),
    declined: declined(ranked.slice(count)),
    blindSpots,
  });
}
