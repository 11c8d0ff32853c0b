import { closeMs } from "../../src/arena/rules/calendar.ts";
import { counted, inertText } from "../../src/core/text.ts";
import { DAY_MS, DAY_SECONDS, isoTime, SECOND_MS } from "../../src/core/time.ts";
import type { LeaderboardItem } from "../../src/protocol/arena/entry.ts";
import type { LocalStack } from "./local-stack.ts";
import { playUntil } from "./seasons.ts";

const RANKS_SHOWN = 20;

/** Plays each day's deadline and close. Wallets are graded again afterwards, in the background. */
export async function advanceDays(stack: LocalStack, days: number, say: (line: string) => void) {
  const endSeconds = stack.nowSeconds() + Math.round(days * DAY_SECONDS);
  const closedBefore = (await stack.client.listSeasons({ status: "closed" })).items;
  // A deadline may have passed a moment ago, with its head still to be attested.
  await stack.runArena();
  await playUntil(stack, endSeconds, (date) => say(`Played ${date}`));
  await stack.worker.cron();

  const nowMs = stack.nowSeconds() * SECOND_MS;
  say(`\nThe demo's clock is at ${isoTime(nowMs)}.`);
  for (const { id, status, lastDay } of (await stack.client.listSeasons()).items.toReversed()) {
    if (closedBefore.some((season) => season.id === id)) continue;
    say(`\nSeason ${id} is ${status}: ${stack.worker.url}/arena/${id}`);
    if (status === "closed") {
      const { items } = await stack.client.getSeasonLeaderboard(id, { limit: RANKS_SHOWN });
      for (const item of items) say(describeRank(item));
    } else if (status !== "void") {
      const daysLeft = Math.max(1, Math.ceil((closeMs(lastDay) - nowMs) / DAY_MS));
      say(`  It is ranked in ${counted(daysLeft, "day")}.`);
    }
  }
}

function describeRank({ rank, scoreBps, name, publicKey }: LeaderboardItem): string {
  const score = rank === null ? "unranked" : `${scoreBps} bps`;
  return `${String(rank ?? "-").padStart(4)}  ${score.padStart(10)}  ${inertText(name ?? publicKey)}`;
}
