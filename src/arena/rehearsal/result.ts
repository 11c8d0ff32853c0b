import { defined } from "../../core/errors.ts";
import { sum } from "../../core/integer-math.ts";
import { WHOLE_BOOK_BPS } from "../../protocol/arena/limits.ts";
import { finalRanking } from "../ranking/rank-season.ts";
import { marginOfMean } from "./interval.ts";
import type { Player } from "./player.ts";
import type { Terms, Window } from "./window.ts";

export interface WindowScore {
  scoreBps: number;
  /** Among the window's 1,000 random books. Null if the agent never allocated. */
  percentile: number | null;
  activeCents: number;
  fallCents: number;
  fills: number;
  /** Active return at each close, in basis points of capital. */
  curveBps: number[];
}

/** The agent's own result, with the house agents' beside it. */
export interface RehearsedWindow extends WindowScore {
  from: string;
  to: string;
  /** Set where the window is a real season's own, whose frozen scores it gives. */
  seasonId: string | null;
  refusals: Player["refusals"];
  house: Record<string, WindowScore>;
}

export interface ScoreSummary {
  name: string;
  meanScoreBps: number;
  /** The mean's 95% interval. Null with fewer than two independent windows. */
  lowScoreBps: number | null;
  highScoreBps: number | null;
  worstScoreBps: number;
  bestScoreBps: number;
  /** Over the windows in which it allocated. */
  meanPercentile: number | null;
  windowsAllocated: number;
  windowsPositive: number;
}

export interface Rehearsal {
  terms: Terms;
  instrumentIds: string[];
  /** How many windows without overlap would tell as much as these do. */
  independentWindows: number;
  agent: ScoreSummary;
  house: ScoreSummary[];
  /** One for each first day, oldest first. */
  windows: RehearsedWindow[];
  notes: string[];
}

/** `players` are the agent and then the house agents, each played through the last close. */
export function scoreWindow(window: Window, players: readonly Player[]): RehearsedWindow {
  const { manifest, days } = window;
  const contenders = players.map(({ account, hasAllocated }, index) => ({
    publicKey: String(index),
    record: account.record,
    hasAllocated,
  }));
  const { standings } = finalRanking(window, days, contenders);
  const scoreOf = (player: Player): WindowScore => {
    const key = String(players.indexOf(player));
    const standing = defined(standings.find(({ publicKey }) => publicKey === key));
    const { scoreBps, percentile, activeCents, fallCents } = standing;
    const toBps = (cents: number) => Math.round((cents * WHOLE_BOOK_BPS) / manifest.capitalCents);
    const curveBps = player.activeCents.map(toBps);
    return { scoreBps, percentile, activeCents, fallCents, fills: player.fillCount, curveBps };
  };
  const own = defined(players[0]);
  return {
    from: manifest.firstDay,
    to: defined(days.at(-1)).date,
    seasonId: window.isRecorded ? manifest.id : null,
    ...scoreOf(own),
    refusals: own.refusals,
    house: Object.fromEntries(players.slice(1).map((each) => [each.agent.name, scoreOf(each)])),
  };
}

export function summarise(
  name: string,
  results: readonly WindowScore[],
  independentWindows: number,
): ScoreSummary {
  const scores = results.map(({ scoreBps }) => scoreBps);
  const percentiles = results.flatMap(({ percentile }) => percentile ?? []);
  const mean = sum(scores) / scores.length;
  const margin = marginOfMean(scores, independentWindows);
  return {
    name,
    meanScoreBps: Math.round(mean),
    lowScoreBps: margin === null ? null : Math.floor(mean - margin),
    highScoreBps: margin === null ? null : Math.ceil(mean + margin),
    worstScoreBps: Math.min(...scores),
    bestScoreBps: Math.max(...scores),
    meanPercentile: percentiles.length ? Math.round(sum(percentiles) / percentiles.length) : null,
    windowsAllocated: percentiles.length,
    windowsPositive: scores.filter((score) => score > 0).length,
  };
}
