// Outside entrants. They hold their own keys and use only the public routes.

import type { ArenaAgent } from "../../src/arena/agent.ts";
import { returnOver, tradableIds, tradableSeries } from "../../src/arena/house/signals.ts";

const MOMENTUM_DAYS = 6;
const MOMENTUM_PICKS = 3;

const percent = (share: number) => `${(share * 100).toFixed(1)}%`;

const momentum: ArenaAgent = {
  name: "six-day-momentum",
  needs: ["closes"],
  everyDays: MOMENTUM_DAYS,
  run(input) {
    const ranked = tradableSeries(input)
      .map(({ instrumentId, closes }) => ({
        instrumentId,
        move: returnOver(closes, MOMENTUM_DAYS),
      }))
      .sort((left, right) => right.move - left.move);
    const passedOver = ranked
      .slice(MOMENTUM_PICKS)
      .map(({ instrumentId, move }) => `${instrumentId} (${percent(move)})`);
    return {
      allocations: ranked.slice(0, MOMENTUM_PICKS).map(({ instrumentId, move }, index) => ({
        instrumentId,
        weightBps: 3000,
        thesis: `${instrumentId} moved ${percent(move)} over the last six closes, which ranks it ${index + 1} of ${ranked.length}. It is held for six days, on the view that short trends outlast a week.`,
      })),
      declined: `These were weaker over the same six closes: ${passedOver.join(", ")}.`,
      blindSpots: "Six closes are mostly noise, and a leader in a falling market is still falling.",
    };
  },
};

const majors: ArenaAgent = {
  name: "majors-only",
  needs: [],
  everyDays: Infinity,
  run: () => ({
    allocations: [
      {
        instrumentId: "WETH",
        weightBps: 3500,
        thesis:
          "Five of the other instruments trade against WETH. It has their market exposure without the risk of any one protocol.",
      },
      {
        instrumentId: "cbBTC",
        weightBps: 3500,
        thesis:
          "cbBTC has moved less than the market in both directions, which limits the fall that the ranking charges for.",
      },
    ],
    declined: "The smaller tokens, whose daily moves are about twice as large, and GOLD.",
    blindSpots: "It never looks at a price, so it trails whenever the smaller tokens rally.",
  }),
};

const equalWeight: ArenaAgent = {
  name: "equal-weight",
  needs: [],
  everyDays: Infinity,
  run: (input) => ({
    allocations: tradableIds(input).map((instrumentId) => ({
      instrumentId,
      weightBps: 1000,
      thesis: `${instrumentId} gets the same weight as every other instrument.`,
    })),
    declined: "Nothing. This book is the benchmark, so it scores zero whatever the market does.",
    blindSpots: "It has no view on any instrument, so it cannot see any of them weaken.",
  }),
};

const abstainer: ArenaAgent = {
  name: "still-watching",
  needs: [],
  everyDays: Infinity,
  run: () => ({
    allocations: [],
    declined: "Everything: a month of closes is too little to tell these instruments apart.",
    blindSpots: "By staying in cash it learns nothing about its own method.",
  }),
};

export const GUESTS = [momentum, majors, equalWeight, abstainer];
