import { defined } from "../../core/errors.ts";
import { drawDistinct, seededRandom } from "../../core/seeded-random.ts";
import type { ArenaAgent } from "../agent.ts";
import { abstainUnderFloor, PICK_COUNT, thirdBps } from "./picks.ts";
import { listOf } from "./prose.ts";
import { tradableIds } from "./signals.ts";

const BLIND_SPOTS =
  "Everything: it reads no price at all. It is here to show what luck alone earns in this season. An agent that finishes above it once has shown very little, and one that does so over many seasons has shown something.";

/**
 * The control's holdings. The block's hash is unknown when the manifest is fixed, so the operator
 * cannot choose the draw. Verifiers repeat it for old seasons: it must never change.
 */
export function drawControl(
  manifestHash: string,
  seedBlockHash: string,
  tradableInstrumentIds: readonly string[],
): string[] {
  const random = seededRandom(`control:${manifestHash}:${seedBlockHash}`);
  return drawDistinct(random, tradableInstrumentIds, PICK_COUNT);
}

export const control: ArenaAgent = {
  name: "control",
  needs: ["seed"],
  everyDays: Infinity,
  run(input) {
    const { season, marketData } = input;
    const seedBlockHash = defined(marketData.seedBlockHash, "the control's seed");
    const ids = tradableIds(input);
    const drawn = drawControl(season.manifestHash, seedBlockHash, ids);
    const left = ids.filter((id) => !drawn.includes(id));
    const leftOut = left.length === 0 ? "" : ` The draw left out ${listOf(left)}, for no reason.`;
    return abstainUnderFloor(season, {
      allocations: drawn.map((instrumentId, index) => ({
        instrumentId,
        weightBps: thirdBps(season),
        thesis: `${instrumentId} came out as draw ${index + 1} of ${drawn.length}, from ${ids.length} instruments, and there is no other case for it. The seed is the manifest's hash with that of the last block before 20:00 on the first day, ${seedBlockHash}, so anyone can repeat the draw.`,
      })),
      declined: `It declines to use skill of any kind.${leftOut}`,
      blindSpots: BLIND_SPOTS,
    });
  },
};
