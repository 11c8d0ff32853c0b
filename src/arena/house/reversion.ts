import type { ArenaAgent } from "../agent.ts";
import { abstainUnderFloor, PICK_COUNT, thirdBps } from "./picks.ts";
import { nameEach, paragraph, percent } from "./prose.ts";
import {
  fallFromHigh,
  LOOKBACK_DAYS,
  type PriceSeries,
  tradableSeries,
  volatilityOver,
} from "./signals.ts";

const LEAST_FALL = 0.05;
const RECENT_DAYS = 7;
const MOST_VOLATILITY_RATIO = 2;
const PLACES = ["deepest", "second deepest", "third deepest"];

const BLIND_SPOTS =
  "It cannot tell an overreaction from a correct verdict. A token that fell on an exploit or an unlock looks as cheap to it as one that fell on nothing, and a slow, steady decline passes its volatility test. The old high is only a past price, with no claim on the future.";

export const reversion: ArenaAgent = {
  name: "reversion",
  needs: ["closes"],
  everyDays: Infinity,
  run(input) {
    const signals = tradableSeries(input)
      .map(measure)
      .sort((left, right) => right.fall - left.fall);
    const fallen = signals.filter(({ fall }) => fall > LEAST_FALL);
    const settled = fallen.filter((signal) => !isTurbulent(signal));
    const below = ({ fall }: Signal) => `${percent(fall)} below its high`;
    const swings = (signal: Signal) =>
      `${percent(signal.weekVolatility)} against ${percent(signal.monthVolatility)}`;
    const declined = [
      ...nameEach(
        "Within 5% of the high, with little to regain",
        signals.slice(fallen.length),
        below,
      ),
      ...nameEach(
        "Unsettled, with the week's volatility over twice the month's",
        fallen.filter(isTurbulent),
        swings,
      ),
      ...nameEach("Down, but by less than the three chosen", settled.slice(PICK_COUNT), below),
    ];
    return abstainUnderFloor(input.season, {
      allocations: settled.slice(0, PICK_COUNT).map((signal, place) => ({
        instrumentId: signal.instrumentId,
        weightBps: thirdBps(input.season),
        thesis: explain(signal, `${PLACES[place]}`),
      })),
      declined: paragraph(declined, "Nothing: each instrument that can be held passed both tests."),
      blindSpots: BLIND_SPOTS,
    });
  },
};

type Signal = ReturnType<typeof measure>;

function measure({ instrumentId, closes }: PriceSeries) {
  return {
    instrumentId,
    fall: fallFromHigh(closes, LOOKBACK_DAYS),
    weekVolatility: volatilityOver(closes, RECENT_DAYS),
    monthVolatility: volatilityOver(closes, LOOKBACK_DAYS),
  };
}

function isTurbulent({ weekVolatility, monthVolatility }: Signal): boolean {
  return weekVolatility > MOST_VOLATILITY_RATIO * monthVolatility;
}

function explain(signal: Signal, place: string): string {
  const { instrumentId, fall, weekVolatility, monthVolatility } = signal;
  return [
    `${instrumentId} closed ${percent(fall)} below its ${LOOKBACK_DAYS}-day high, the ${place} fall of those that qualify; regaining the high would take ${percent(fall / (1 - fall))}.`,
    `Annualised volatility is ${percent(weekVolatility)} over ${RECENT_DAYS} days against ${percent(monthVolatility)} over ${LOOKBACK_DAYS}, short of the doubling that would mark a panic under way.`,
    "The case is that sellers overshot and part of the fall comes back; it is wrong if they knew something.",
  ].join(" ");
}
