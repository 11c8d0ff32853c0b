import type { ArenaAgent } from "../agent.ts";
import { abstainUnderFloor, PICK_COUNT, thirdBps } from "./picks.ts";
import { nameEach, paragraph, signedPercent } from "./prose.ts";
import { LOOKBACK_DAYS, type PriceSeries, returnOver, tradableSeries } from "./signals.ts";

const SKIPPED_DAYS = 3;
const PLACES = ["strongest", "second strongest", "third strongest"];

const BLIND_SPOTS =
  "It sees a month of closing prices and nothing else: no news, no unlock schedule, no sense of why anything rose. One large day looks the same to it as a steady climb. It arrives after a move has begun and holds for the whole season, so a turn in the market finds it still in last month's winners.";

export const trend: ArenaAgent = {
  name: "trend",
  needs: ["closes"],
  everyDays: Infinity,
  run(input) {
    const signals = tradableSeries(input)
      .map(measure)
      .sort((left, right) => right.strength - left.strength);
    const rising = signals.filter(({ strength }) => strength > 0);
    const strengthOf = ({ strength }: Signal) => signedPercent(strength);
    const declined = [
      ...nameEach("No upward trend to follow", signals.slice(rising.length), strengthOf),
      ...nameEach("Rising, but outside the top three", rising.slice(PICK_COUNT), strengthOf),
    ];
    return abstainUnderFloor(input.season, {
      allocations: rising.slice(0, PICK_COUNT).map((signal, place) => ({
        instrumentId: signal.instrumentId,
        weightBps: thirdBps(input.season),
        thesis: explain(signal, `${PLACES[place]} of ${signals.length}`),
      })),
      declined: paragraph(declined, "Nothing: each instrument that can be held is trending up."),
      blindSpots: BLIND_SPOTS,
    });
  },
};

type Signal = ReturnType<typeof measure>;

function measure({ instrumentId, closes }: PriceSeries) {
  const month = returnOver(closes, LOOKBACK_DAYS);
  const recent = returnOver(closes, SKIPPED_DAYS);
  return { instrumentId, month, recent, strength: month - recent };
}

function explain({ instrumentId, month, recent, strength }: Signal, place: string): string {
  return [
    `${instrumentId} moved ${signedPercent(month)} over ${LOOKBACK_DAYS} days and ${signedPercent(recent)} over the last ${SKIPPED_DAYS}.`,
    `Moves of a few days often reverse, so they are taken out. That leaves a trend of ${signedPercent(strength)}, the ${place}.`,
    "The case is that whatever drew buyers for a month has not yet run its course; it is wrong if the move has already priced that in.",
  ].join(" ");
}
