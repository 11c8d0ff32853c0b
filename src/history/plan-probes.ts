import { type Bracket, middleOf, widthOf } from "./brackets.ts";
import { predictProbes } from "./predict-probes.ts";
import { knownGaps, type Located, learnSchedule } from "./schedule.ts";

const PILOT_RUNS = 2;
const PILOT_RUN_LENGTH = 5;
/** The fewest gaps that a schedule is judged by. */
const PILOT_GAPS = PILOT_RUNS * (PILOT_RUN_LENGTH - 1);
/** With fewer nonces to find, a pilot would be most of the work. */
const FEWEST_FOR_PILOT = 2 * PILOT_RUNS * PILOT_RUN_LENGTH;

/**
 * The blocks at which to ask for the nonce next, or none once every bracket is one block wide.
 * `accounted` gives the block of each nonce that needs no search.
 */
export function planProbes(brackets: readonly Bracket[], accounted: Located): number[] {
  const fences = brackets.filter(isOpen).flatMap((bracket) => fenceOf(bracket, accounted) ?? []);
  return [...new Set(fences.length > 0 ? fences : planSearch(brackets, accounted))];
}

const isOpen = (bracket: Bracket) => widthOf(bracket) > 1;

/** A neighbour that a hint or the cache placed inside the bracket cuts off all that lies beyond. */
function fenceOf({ nonce, low, high }: Bracket, accounted: Located): number | undefined {
  const before = accounted.get(nonce - 1);
  if (before !== undefined && before > low.block) return Math.min(before, high.block - 1);
  const after = accounted.get(nonce + 1);
  if (after !== undefined && after <= high.block) return Math.max(after - 1, low.block + 1);
  return undefined;
}

function planSearch(brackets: readonly Bracket[], accounted: Located): number[] {
  const open = brackets.filter(isOpen);
  const located = new Map(accounted);
  for (const bracket of brackets) {
    if (!isOpen(bracket)) located.set(bracket.nonce, bracket.high.block);
  }
  if (knownGaps(located).length >= PILOT_GAPS) {
    const schedule = learnSchedule(located);
    return schedule ? predictProbes(schedule, open, located) : open.map(middleOf);
  }
  const pilot = pilotOf(brackets).filter(isOpen);
  return (pilot.length > 0 ? pilot : open).map(middleOf);
}

/**
 * A short run of nonces at each end, whose gaps show whether there is a schedule.
 * Bisection would make the same probes anyway, so a pilot that finds none has cost only rounds.
 */
function pilotOf(brackets: readonly Bracket[]): Bracket[] {
  if (brackets.length < FEWEST_FOR_PILOT) return [];
  return Array.from({ length: PILOT_RUNS }, (_, run) => {
    const start = Math.floor((run * (brackets.length - PILOT_RUN_LENGTH)) / (PILOT_RUNS - 1));
    return brackets.slice(start, start + PILOT_RUN_LENGTH);
  }).flat();
}
