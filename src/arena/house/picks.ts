import type { AgentInput } from "../../protocol/arena/agent.ts";
import type { Thesis } from "../../protocol/arena/intent.ts";
import { WHOLE_BOOK_BPS } from "../../protocol/arena/limits.ts";
import { tradableSeries } from "./signals.ts";
import { abstainUnderFloor, PICK_COUNT } from "./sizing.ts";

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
