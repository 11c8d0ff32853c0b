import { defined } from "../../../../core/errors.ts";
import { fallingPoints, median, type Ratio, round, toBps } from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import type { SentTransaction, SwapEvent } from "../../../../history/sent-transaction.ts";
import {
  type Checks,
  type Finding,
  VENUES,
  type Venue,
} from "../../../../protocol/report-checks.ts";
import type { SwapStyle } from "../../../../venues/swap-events.ts";
import { SWAPS } from "../constants.ts";
import { inChainOrder } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { sample } from "./sample.ts";
import { replaySwap } from "./swap-replay.ts";
import { replayable, sandwichSearch, swapsIn } from "./swap-selection.ts";

const VENUE_BY_STYLE: Record<SwapStyle, Venue> = {
  v2: "v2-style",
  aerodrome: "aerodrome-style",
  v3: "other-v3-style",
  "pancake-v3": "pancake-v3-style",
  v4: "v4-style",
};

export function checkSwaps(
  transactions: readonly SentTransaction[],
  facts: Facts,
): Checks["swaps"] {
  const swaps = transactions.flatMap(swapsIn);
  const candidates = replayable(transactions, facts.uniswapPools);
  const sampled = sample(candidates);
  const replays = sampled.flatMap((transaction) => replaySwap(transaction, facts) ?? []);
  const { searched, searchableCount } = sandwichSearch(transactions, facts.quotes);
  const loss = replays.length < SWAPS.minReplayed ? null : median(replays.map(({ loss }) => loss));
  return {
    score: loss && round(fallingPoints(loss, SWAPS.fullScoreLossBps, SWAPS.zeroScoreLossBps)),
    reason: explain(swaps.length, replays.length, loss),
    swapCount: swaps.length,
    byVenue: countByVenue(swaps, facts),
    multiHopCount: transactions.filter((transaction) => swapsIn(transaction).length > 1).length,
    replayableCount: candidates.length,
    replayedCount: replays.length,
    unquotedCount: sampled.length - replays.length,
    medianLossBps: loss && toBps(loss),
    sandwichSearchCount: searched.length,
    sandwichSearchableCount: searchableCount,
    findings: inChainOrder([
      ...replays.map(({ finding }) => finding),
      ...searched.flatMap((transaction) => sandwichFindings(transaction, facts)),
    ]),
  };
}

function countByVenue(swaps: readonly SwapEvent[], facts: Facts): Record<Venue, number> {
  const counts = Object.fromEntries(VENUES.map((venue) => [venue, 0])) as Record<Venue, number>;
  for (const { pool, style } of swaps) {
    counts[facts.uniswapPools.has(pool) ? "uniswap-v3" : VENUE_BY_STYLE[style]] += 1;
  }
  return counts;
}

function sandwichFindings(transaction: SentTransaction, facts: Facts): Finding<"swaps">[] {
  const sandwiches = defined(facts.sandwiches.get(transaction.hash), "a sandwich search's result");
  return sandwiches.map(({ before, after, ...place }) => ({
    kind: "sandwich",
    nonce: transaction.nonce,
    summary: "One sender traded the same way just before this swap, and back just after it.",
    txHashes: [before, transaction.hash, after],
    ...place,
  }));
}

function explain(swapCount: number, replayedCount: number, loss: Ratio | null): string {
  if (swapCount === 0) return "It made no swaps.";
  if (loss === null) {
    return `${replayedCount} of ${counted(swapCount, "swap")} could be replayed, and a score needs ${SWAPS.minReplayed}.`;
  }
  const outcome = toBps(loss) === 0 ? "lost nothing" : `lost ${toBps(loss)} bps`;
  return `The median of ${replayedCount} replayed swaps ${outcome} against the best Uniswap V3 quote.`;
}
