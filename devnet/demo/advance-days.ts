import { counted, inertText } from "../../src/core/text.ts";
import { DAY_MS, DAY_SECONDS, isoTime, SECOND_MS } from "../../src/core/time.ts";
import { closeMs } from "../../src/protocol/arena/calendar.ts";
import type { LeaderboardItem } from "../../src/protocol/arena/entry.ts";
import { playUntil } from "./seasons.ts";
import type { Stage } from "./stage.ts";

const RANKS_SHOWN = 20;

/** Plays each day's deadline and close. Wallets are graded again afterwards, in the background. */
export async function advanceDays(stage: Stage, days: number, say: (line: string) => void) {
  const endSeconds = stage.nowSeconds() + Math.round(days * DAY_SECONDS);
  const closedBefore = (await stage.client.listSeasons({ status: "closed" })).items;
  // A deadline may have passed a moment ago, with its head still to be attested.
  await stage.runArena();
  await playUntil(stage, endSeconds, (date) => say(`Played ${date}`));
  await stage.worker.cron();

  const nowMs = stage.nowSeconds() * SECOND_MS;
  say(`\nThe demo's clock is at ${isoTime(nowMs)}.`);
  for (const { id, status, lastDay } of (await stage.client.listSeasons()).items.toReversed()) {
    if (closedBefore.some((season) => season.id === id)) continue;
    say(`\nSeason ${id} is ${status}: ${stage.worker.url}/arena/${id}`);
    if (status === "closed") {
      const { items } = await stage.client.getSeasonLeaderboard(id, { limit: RANKS_SHOWN });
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
