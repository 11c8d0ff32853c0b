import { createSeasonRoute } from "../../src/protocol/arena/admin-routes.ts";
import { callRoute } from "../../src/sdk/call-route.ts";
import { type ArenaAgent, importKey, runAgent } from "../../src/sdk/index.ts";
import { keyOf } from "../chain/accounts.ts";
import { GUESTS } from "./guests.ts";
import type { Stage } from "./stage.ts";

export const FIRST_SEASON = { id: "local", firstDay: -29, days: 30 } as const;

/** When the Arena has work: for the control's seed, to publish and attest, and for the close. */
const HOURS = { seed: 20.5, deadline: 21, close: 22 };

/** Its last day is that of the last close, so the season that follows it is open at the present. */
export async function playFirstSeason(stage: Stage, onDay: (count: number) => void): Promise<void> {
  const { id, firstDay, days } = FIRST_SEASON;
  const { calendar, description } = stage.world;
  await stage.jumpTo(calendar.secondsAt(firstDay, 12));
  const body = { id, days, autoRenew: true, universe: description.universe };
  await callRoute(stage.operator, createSeasonRoute, { body });

  for (let played = 0; played < days; played++) {
    const due = GUESTS.filter(({ everyDays = 1 }) => played % everyDays === 0);
    await submitGuests(stage, due, id);
    await playUntil(stage, calendar.secondsAt(firstDay + played, HOURS.close));
    onDay(played + 1);
  }
  const { status } = await stage.client.getSeason(id);
  if (status !== "closed") throw new Error(`Season ${id} is still ${status} after its last day.`);
}

/** Jumps from one of the Arena's moments to the next, and lets it work at each. */
export async function playUntil(
  stage: Stage,
  untilSeconds: number,
  onClose?: (date: string) => void,
): Promise<void> {
  const { calendar } = stage.world;
  const fromSeconds = stage.nowSeconds();
  for (const day of calendar.daysOver(fromSeconds, untilSeconds)) {
    if (calendar.secondsAt(day, HOURS.close) <= fromSeconds) continue;
    for (const hour of await busyHours(stage, calendar.dateOf(day))) {
      const seconds = calendar.secondsAt(day, hour);
      if (seconds <= fromSeconds || seconds > untilSeconds) continue;
      await stage.jumpTo(seconds);
      await stage.runArena();
      if (hour === HOURS.close) onClose?.(calendar.dateOf(day));
    }
  }
  if (untilSeconds > stage.nowSeconds()) await stage.jumpTo(untilSeconds);
}

/** Only a season's first day has a seed to draw. */
async function busyHours(stage: Stage, date: string): Promise<number[]> {
  const { items } = await stage.client.listSeasons({ status: "open" });
  const isFirstDay = items.some(({ firstDay }) => firstDay === date);
  return [...(isFirstDay ? [HOURS.seed] : []), HOURS.deadline, HOURS.close];
}

/** Enters the guests in the season that is open, and gives its id. */
export async function enterOpenSeason(stage: Stage): Promise<string> {
  const [open] = (await stage.client.listSeasons({ status: "open" })).items;
  if (open === undefined) throw new Error("No season followed the first one.");
  await submitGuests(stage, GUESTS, open.id);
  return open.id;
}

async function submitGuests(stage: Stage, guests: ArenaAgent[], seasonId: string): Promise<void> {
  for (const guest of guests) {
    await runAgent(stage.client, guest, { key: await importKey(keyOf(guest.name)), seasonId });
  }
}
