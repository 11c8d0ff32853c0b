import { defined } from "../core/errors.ts";
import { type Bracket, middleOf, widthOf } from "./brackets.ts";
import { around, type Distribution, medianBetween } from "./distribution.ts";
import {
  type Direction,
  hasStrayed,
  type Located,
  type Schedule,
  startOfWait,
} from "./schedule.ts";

/** Walks start closely enough that each should meet the next within this many rounds. */
const MAX_WALK_ROUNDS = 84;

/** Walks into each run of open brackets from its ends, each nonce found placing the next. */
export function predictProbes(
  schedule: Schedule,
  open: readonly Bracket[],
  located: Located,
): number[] {
  return runsOf(open).flatMap((run) => probeRun(schedule, run, located));
}

function runsOf(brackets: readonly Bracket[]): Bracket[][] {
  const runs: Bracket[][] = [];
  for (const bracket of brackets) {
    const run = runs.at(-1);
    if (run?.at(-1)?.nonce === bracket.nonce - 1) run.push(bracket);
    else runs.push([bracket]);
  }
  return runs;
}

function probeRun(schedule: Schedule, run: readonly Bracket[], located: Located): number[] {
  const walks = new Map<Bracket, Direction>();
  const [first, last] = [defined(run[0]), defined(run.at(-1))];
  if (located.has(last.nonce + 1)) walks.set(last, -1);
  if (located.has(first.nonce - 1)) walks.set(first, 1);
  const isLost = [...walks].some(([{ nonce }, direction]) =>
    hasStrayed(schedule, nonce, direction),
  );
  if (isLost || walks.size === 0) return run.map(middleOf);

  // A power of two, so that starts under way stay starts when the estimate moves.
  const stride = 2 ** Math.floor(Math.log2((2 * MAX_WALK_ROUNDS) / schedule.probes));
  const isLong = run.length > (stride * walks.size) / 2;
  return run.flatMap((bracket) => {
    const direction = walks.get(bracket);
    if (direction) return walk(schedule, located, bracket, direction);
    if (isLong && bracket.nonce % stride === 0) return start(schedule, located, bracket, run);
    return Math.log2(widthOf(bracket)) < schedule.probes - 1 ? middleOf(bracket) : [];
  });
}

function walk(schedule: Schedule, located: Located, bracket: Bracket, direction: Direction) {
  const origin = startOfWait(located, bracket.nonce, direction, schedule.beat);
  return halveChances(bracket, schedule.waits, origin, direction);
}

/** Looks for a nonce deep in a run near the straight line between the run's ends. */
function start(schedule: Schedule, located: Located, bracket: Bracket, run: readonly Bracket[]) {
  const nonceBefore = defined(run[0]).nonce - 1;
  const gaps = run.length + 1;
  const [before, after] = [located.get(nonceBefore), located.get(nonceBefore + gaps)];
  if (before === undefined || after === undefined) return middleOf(bracket);
  const share = (bracket.nonce - nonceBefore) / gaps;
  // The gaps' errors add up as a random walk does that is tied at both ends.
  const spread = schedule.deviation * Math.sqrt(gaps * share * (1 - share));
  return halveChances(bracket, [around(share * (after - before), spread / 2)], before, 1);
}

/** The probe that a nonce is as likely to precede as to follow, given its distance from `origin`. */
function halveChances(
  { low, high }: Bracket,
  distances: Distribution,
  origin: number,
  direction: Direction,
): number {
  // A probe at a block parts it from the next, so it cuts half a block on.
  const edges = [low.block, high.block].map((block) => direction * (block + 0.5 - origin));
  const distance = medianBetween(distances, Math.min(...edges), Math.max(...edges));
  const block = Math.round(origin + direction * distance - 0.5);
  return Math.min(high.block - 1, Math.max(low.block + 1, block));
}
