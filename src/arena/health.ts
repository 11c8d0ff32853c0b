import type { Hex } from "../core/hash.ts";
import { HOUR_MS, isoTime } from "../core/time.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { SeasonRow } from "./directory.ts";
import { addDays, closeMs } from "./rules/calendar.ts";

/** Finality takes about 20 minutes. */
const CLOSE_GRACE_MS = HOUR_MS;

/** One part for each season that still has work. `arenaKey` is the public key now configured. */
export function arenaHealth(
  live: readonly SeasonRow[],
  arenaKey: Hex | null,
  nowMs: number,
): HealthPart[] {
  if (live.length > 0) {
    return live.map((row) => ({ name: `season:${row.id}`, ...stateOf(row, arenaKey, nowMs) }));
  }
  const detail = arenaKey === null ? "No ARENA_KEY is set." : "No season is under way.";
  return [{ name: "arena", state: "off", detail }];
}

function stateOf(
  { summary, trouble }: SeasonRow,
  arenaKey: Hex | null,
  nowMs: number,
): Omit<HealthPart, "name"> {
  const isUnderWay = summary.status === "open" || summary.status === "running";
  const nextCloseMs = closeMs(addDays(summary.lastCloseDate, 1));
  if (isUnderWay && summary.arenaKey !== arenaKey) {
    const detail = "ARENA_KEY is not the key in this season's manifest, so it takes no intents.";
    return { state: "failing", detail };
  }
  if (isUnderWay && nowMs > nextCloseMs + CLOSE_GRACE_MS) {
    const cause = trouble ?? "Its block is not final, or the season has not been woken.";
    return {
      state: "failing",
      detail: `The close of ${isoTime(nextCloseMs)} is overdue. ${cause}`,
    };
  }
  if (trouble !== null) return { state: "degraded", detail: trouble };
  return { state: "ok", detail: `Closes are published through ${summary.lastCloseDate}.` };
}
