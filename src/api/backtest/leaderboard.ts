import { METHOD_VERSION } from "../../backtest/methods/tr-1.0/constants.ts";
import { pageRankings } from "../../backtest/pipeline/store/rankings.ts";
import { sum } from "../../core/integer-math.ts";
import {
  type LeaderboardQuery,
  type RankedWallet,
  type Stats,
  WALLET_STATES,
} from "../../protocol/backtest.ts";
import type { Page } from "../../protocol/paging.ts";
import { LETTER_GRADES } from "../../protocol/report.ts";
import { readCounters } from "../../storage/counters.ts";
import type { BaseServices } from "../base-services.ts";

export function getLeaderboard(
  { db }: BaseServices,
  query: LeaderboardQuery,
): Promise<Page<RankedWallet>> {
  return pageRankings(db, query);
}

export async function getStats({ db, network }: BaseServices): Promise<Stats> {
  const states = WALLET_STATES.map((state) => `wallets:${state}` as const);
  const grades = LETTER_GRADES.map((grade) => `grade:${grade}` as const);
  const totals = await readCounters(db, ["agents", "agents:without-wallet", ...states, ...grades]);
  const gradeCounts = LETTER_GRADES.map((grade) => [grade, totals[`grade:${grade}`]]);
  return {
    network,
    methodVersion: METHOD_VERSION,
    agents: totals.agents,
    agentsWithoutWallet: totals["agents:without-wallet"],
    wallets: sum(states.map((state) => totals[state])),
    graded: totals["wallets:graded"],
    notRated: totals["wallets:not-rated"],
    contractWallets: totals["wallets:contract"],
    pending: totals["wallets:pending"],
    unreadable: totals["wallets:unreadable"],
    grades: Object.fromEntries(gradeCounts),
  };
}
