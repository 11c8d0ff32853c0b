import { createSeasonRoute } from "../../src/protocol/arena/admin-routes.ts";
import { callRoute } from "../../src/sdk/call-route.ts";
import { importKey, runAgent } from "../../src/sdk/index.ts";
import { keyOf } from "../chain/accounts.ts";
import { GUESTS, type Guest } from "./guests.ts";
import type { Stage } from "./stage.ts";

export const FIRST_SEASON = { id: "local", firstDay: -29, days: 30 } as const;

/** When a day needs cron: for the control's seed, to publish and attest, and for the close. */
const HOURS = { seed: 20.5, deadline: 21, close: 22 };

/** Its last day is that of the last close, so the season that follows it is open at the present. */
export async function playFirstSeason(stage: Stage, onDay: (count: number) => void): Promise<void> {
  const { id, firstDay, days } = FIRST_SEASON;
  const { calendar, description } = stage.world;
  await stage.jumpTo(calendar.secondsAt(firstDay, 12));
  const body = { id, days, autoRenew: true, universe: description.universe };
  await callRoute(stage.operator, createSeasonRoute, { body });

  for (let played = 0; played < days; played++) {
    const due = GUESTS.filter(({ everyDays = days }) => played % everyDays === 0);
    await submitGuests(stage, due, id);
    await playUntil(stage, calendar.secondsAt(firstDay + played, HOURS.close));
    onDay(played + 1);
  }
}

/** Jumps from one of the Arena's moments to the next, firing cron at each and at the end. */
export async function playUntil(stage: Stage, untilSeconds: number): Promise<void> {
  for (const seconds of await momentsBefore(stage, untilSeconds)) {
    await stage.jumpTo(seconds);
    await runCron(stage);
  }
  await stage.jumpTo(Math.max(untilSeconds, stage.nowSeconds()));
  await runCron(stage);
}

async function momentsBefore(stage: Stage, untilSeconds: number): Promise<number[]> {
  const { calendar } = stage.world;
  const nowSeconds = stage.nowSeconds();
  const firstDays = (await stage.client.listSeasons()).items.map(({ firstDay }) => firstDay);
  const moments = calendar.daysOver(nowSeconds, untilSeconds).flatMap((day) => {
    const seed = firstDays.includes(calendar.dateOf(day)) ? [HOURS.seed] : [];
    return [...seed, HOURS.deadline, HOURS.close].map((hour) => calendar.secondsAt(day, hour));
  });
  return moments.filter((seconds) => seconds > nowSeconds && seconds < untilSeconds);
}

/** A head counts only if it is mined before its close, so the clock waits for the attester. */
async function runCron(stage: Stage): Promise<void> {
  await stage.worker.cron();
  // Cron's tasks run side by side, so the attester may have looked before the season published.
  if (stage.world.calendar.hourAt(stage.nowSeconds()) === HOURS.deadline) await stage.worker.cron();
}

/** Enters the guests in the season that is open, and gives its id. */
export async function enterOpenSeason(stage: Stage): Promise<string> {
  const [open] = (await stage.client.listSeasons({ status: "open" })).items;
  if (open === undefined) throw new Error("No season followed the first one.");
  await submitGuests(stage, GUESTS, open.id);
  return open.id;
}

async function submitGuests(stage: Stage, guests: Guest[], seasonId: string): Promise<void> {
  for (const guest of guests) {
    await runAgent(stage.client, guest, { key: await importKey(keyOf(guest.name)), seasonId });
  }
}
