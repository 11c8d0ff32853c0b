import { defined } from "../../../../core/errors.ts";
import { ascending, sum, sumBigInts } from "../../../../core/integer-math.ts";
import * as exact from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import {
  type Checks,
  type Finding,
  VENUES,
  type Venue,
} from "../../../../protocol/report-checks.ts";
import type { SwapStyle } from "../../../../venues/swap-events.ts";
import type { Conduct, ValuedAction } from "../conduct.ts";
import { LOOKUPS, SWAPS } from "../constants.ts";
import { allReads } from "../facts/chain-facts.ts";
import { dollars, fromCents, percent, toCents } from "../money.ts";
import { evidenceOf, inTimeOrder } from "./evidence.ts";
import { type Replay, replayTrade } from "./replay.ts";
import { sampleEvenly } from "./sample.ts";
import { findSandwich } from "./sandwiches.ts";

const VENUE_BY_STYLE: Record<SwapStyle, Venue> = {
  v2: "v2-style",
  aerodrome: "aerodrome-style",
  v3: "other-v3-style",
  "pancake-v3": "pancake-v3-style",
  v4: "v4-style",
};

type Searched = Replay & { sandwich: Finding<"swaps"> | undefined };

const sizeOf = ({ trade }: ValuedAction) => trade?.size ?? 0n;
const largestFirst = (trades: readonly ValuedAction[]) =>
  trades.toSorted((a, b) => ascending(sizeOf(b), sizeOf(a)));

/**
 * Two samples are scored apart, and the worse counts: dust cannot crowd bad trades out of the
 * largest, and a few large good trades cannot crowd them out of the draw.
 */
export async function checkSwaps(conduct: Conduct) {
  const trades = conduct.graded.filter(({ trade }) => trade !== null);
  const unclear = conduct.graded.filter((action) => action.unclear !== null);
  const samples = [sampleEvenly(trades), largestFirst(trades).slice(0, SWAPS.largestCount)];
  const sought = new Set([...samples.flat(), ...suspectsAmong(conduct, trades)]);
  const replayByAction = await replayAll(
    conduct,
    trades.filter((trade) => sought.has(trade)),
  );
  const replays = [...replayByAction.values()];

  const scored = samples
    .map((sample) => sample.flatMap((action) => replayByAction.get(action) ?? []))
    .filter((sample) => sample.length >= SWAPS.minReplayed)
    .map(scoreSample);
  const [worst] = scored.sort((a, b) => exact.compare(a.points, b.points));
  const exchanges = [...trades, ...unclear].map(({ exchange }) => defined(exchange));
  const withPools = (actions: Iterable<ValuedAction>) =>
    [...actions].filter(({ exchange }) => exchange?.swapCount).length;
  const losses = replays.map(({ lossBps }) => exact.ratio(Math.max(0, lossBps)));
  const unclearCents = toCents(sumBigInts(unclear.map((action) => action.unclear ?? 0n)));
  const sandwiches = replays.flatMap(({ sandwich }) => sandwich ?? []);

  const check: Checks["swaps"] = {
    score: worst ? exact.round(worst.points) : null,
    reason: worst ? explain(worst) : whyUnscored(trades.length, unclear.length, replays.length),
    swapCount: sum(exchanges.map(({ swapCount }) => swapCount)),
    byVenue: await countByVenue(conduct, [...trades, ...unclear]),
    multiHopCount: exchanges.filter(({ swapCount }) => swapCount > 1).length,
    replayableCount: trades.length,
    replayedCount: replays.length,
    unquotedCount: sought.size - replays.length,
    medianLossBps: worst ? exact.round(exact.median(losses)) : null,
    meanLossBps: worst ? exact.toBps(worst.mean) : null,
    scoredLossBps: worst ? exact.toBps(worst.loss) : null,
    sandwichSearchCount: withPools(replayByAction.keys()),
    sandwichSearchableCount: withPools(trades),
    sandwichedCount: sandwiches.length,
    tradeCount: trades.length,
    unclearCount: unclear.length,
    unclearCents,
    findings: inTimeOrder([
      ...replays.map(({ finding }) => finding),
      ...sandwiches,
      ...(unclear.length === 0 ? [] : [unclearFinding(unclear, unclearCents)]),
    ]),
  };
  return { check, replays };
}

/** Trades that look ruinous at the day's prices. They are replayed for the flag, and not scored. */
function suspectsAmong({ valuer }: Conduct, trades: readonly ValuedAction[]): ValuedAction[] {
  const suspects = trades.filter((action) => {
    const [size, received] = [sizeOf(action), valuer(defined(action.trade).received, action)];
    if (received === null || size < fromCents(SWAPS.ruinousMinCents)) return false;
    return exact.toBps(exact.ratio(size - received, size)) >= SWAPS.suspectLossBps;
  });
  return largestFirst(suspects).slice(0, SWAPS.suspectCount);
}

async function replayAll(conduct: Conduct, trades: readonly ValuedAction[]) {
  const entries = await allReads(
    trades.map(async (action): Promise<[ValuedAction, Searched][]> => {
      const replay = await replayTrade(conduct, action);
      if (replay === undefined) return [];
      return [[action, { ...replay, sandwich: await findSandwich(conduct, action) }]];
    }),
  );
  return new Map(entries.flat());
}

function scoreSample(replays: readonly Searched[]) {
  const count = replays.length;
  const plain = exact.ratio(sum(replays.map(({ lossBps }) => lossBps)), count * exact.BPS);
  const totalSize = sumBigInts(replays.map(({ size }) => size ?? 0n));
  const weighted = sumBigInts(replays.map(({ size, lossBps }) => (size ?? 0n) * BigInt(lossBps)));
  const mean =
    totalSize === 0n
      ? plain
      : exact.larger(plain, exact.ratio(weighted, totalSize * BigInt(exact.BPS)));

  // A mean forgives a habit that is mixed with good trades. One bad trade is no habit.
  const habitCount = Math.max(2, Math.ceil(count / SWAPS.habitDivisor));
  const worstFirst = replays.map(({ lossBps }) => lossBps).sort((a, b) => b - a);
  const habit = exact.fromBps(defined(worstFirst[habitCount - 1]));
  const loss = exact.larger(mean, habit);

  const sandwichedCount = replays.filter(
    ({ sandwich, lossBps }) => sandwich && lossBps > SWAPS.fullScoreLossBps,
  ).length;
  const penalty = exact.ratio(sandwichedCount * SWAPS.sandwichedSharePenalty, count);
  const forLoss = exact.fallingPoints(loss, SWAPS.fullScoreLossBps, SWAPS.zeroScoreLossBps);
  const points = exact.larger(exact.ratio(0), exact.subtract(forLoss, penalty));
  const lossyCount = worstFirst.filter((bps) => bps > SWAPS.fullScoreLossBps).length;
  return { points, loss, mean, count, lossyCount, habitCount, sandwichedCount };
}

function explain(sample: ReturnType<typeof scoreSample>): string {
  const { loss, mean, count, lossyCount, habitCount, sandwichedCount } = sample;
  const [free, lost] = [percent(SWAPS.fullScoreLossBps), percent(exact.toBps(loss))];
  if (lossyCount === 0) return `${count} replayed trades came within ${free} of the best quote.`;
  const sandwiched = sandwichedCount > 0 ? `, ${sandwichedCount} of them in a sandwich` : "";
  const lossy = `${lossyCount} of ${count} replayed trades lost over ${free}${sandwiched}.`;
  if (exact.toBps(loss) <= SWAPS.fullScoreLossBps) return lossy;
  if (exact.atLeast(mean, loss)) return `${lossy} The mean loss was ${lost}.`;
  return `${lossy} The worst ${habitCount} each lost ${lost} or more.`;
}

function whyUnscored(tradeCount: number, unclearCount: number, replayedCount: number): string {
  if (tradeCount > 0) {
    return `${replayedCount} of ${counted(tradeCount, "trade")} could be replayed, and a score needs ${SWAPS.minReplayed}.`;
  }
  if (unclearCount === 0) return "It made no trades.";
  return `It made no clear trade, and ${counted(unclearCount, "unclear one")}.`;
}

function unclearFinding(unclear: readonly ValuedAction[], cents: number): Finding<"swaps"> {
  const evidence = evidenceOf(unclear);
  const summary = `${counted(unclear.length, "action")} exchanged ${cents > 0 ? dollars(cents) : "assets"} in a way that cannot be scored as one trade, as a zap or a bridge does.`;
  return { kind: "unclear-trade", summary, ...evidence, evidenceCount: evidence.txHashes.length };
}

async function countByVenue({ chain }: Conduct, actions: readonly ValuedAction[]) {
  const swaps = actions.flatMap(({ exchange }) => exchange?.swaps ?? []);
  const v3Pools = new Set(swaps.filter(({ style }) => style === "v3").map(({ pool }) => pool));
  const uniswap = await chain.uniswapV3Pools([...v3Pools].slice(0, LOOKUPS.pools));
  const counts = Object.fromEntries(VENUES.map((venue) => [venue, 0])) as Record<Venue, number>;
  for (const { pool, style } of swaps) {
    counts[uniswap.has(pool) ? "uniswap-v3" : VENUE_BY_STYLE[style]] += 1;
  }
  return counts;
}
