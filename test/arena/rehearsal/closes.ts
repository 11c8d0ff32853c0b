import { addDays } from "../../../src/arena/rules/calendar.ts";

/** Day 31 is the first that has 31 closes before it. */
export const dateOf = (number) => addDays("2027-01-01", number);

/** A column for each instrument. `priceOf(id, day)` gives "" for a missing price. */
export function wideCsv(days, priceOf, ids = [..."ABCD"]) {
  const rows = Array.from({ length: days }, (_, day) =>
    [dateOf(day), ...ids.map((id) => priceOf(id, day))].join(","),
  );
  return [`date,${ids.join(",")}`, ...rows, ""].join("\n");
}

export function thesisOf(weights) {
  return {
    allocations: Object.entries(weights).map(([instrumentId, weightBps]) => ({
      instrumentId,
      weightBps,
      thesis: "It has lagged the others for a month.",
    })),
    declined: "Everything else, for want of a reason.",
    blindSpots: "It reads prices, and no news at all.",
  };
}
