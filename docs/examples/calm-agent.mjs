// trackrecord rehearse calm-agent.mjs --closes closes.csv
import { defineAgent, holdTop, listOf, percent, rankBy, volatilityOver } from "trackrecord/sdk";

export default defineAgent({
  name: "calm-weekly",
  everyDays: 7,
  run(input) {
    const calmestFirst = rankBy(input, (closes) => volatilityOver(closes, 14)).reverse();
    return holdTop(input, calmestFirst, {
      count: 3,
      thesis: ({ signal }) => `Its 14-day volatility of ${percent(signal)} is among the lowest.`,
      declined: (rest) => `These swung more widely: ${listOf(rest.map((it) => it.instrumentId))}.`,
      blindSpots: "A calm fortnight says little about the next, and nothing about direction.",
    });
  },
});
