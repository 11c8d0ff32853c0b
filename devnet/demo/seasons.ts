import { createSeasonRoute } from "../../src/protocol/arena/admin-routes.ts";
import { callRoute } from "../../src/sdk/call-route.ts";
import { type ArenaAgent, importKey, runAgent } from "../../src/sdk/index.ts";
import { keyOf } from "../chain/accounts.ts";
import { GUESTS } from "./guests.ts";
import type { LocalStack } from "./local-stack.ts";

export const FIRST_SEASON = { id: "local", firstDay: -29, days: 30 } as const;

/** When the Arena has work: for the control's seed, to publish and attest, and for the close. */
const HOURS = { seed: 20.5, deadline: 21, close: 22 };

/** Its last day is that of the last close, so the season that follows it is open at the present. */
export async function playFirstSeason(
  stack: LocalStack,
  onDay: (count: number) => void,
): Promise<void> {
  const { id, firstDay, days } = FIRST_SEASON;
  const { calendar, description } = stack.world;
  await stack.jumpTo(calendar.secondsAt(firstDay, 12));
  const body = { id, days, autoRenew: true, universe: description.universe };
  await callRoute(stack.operator, createSeasonRoute, { body });

  for (let played = 0; played < days; played++) {
    const due = GUESTS.filter(({ everyDays = 1 }) => played % everyDays === 0);
    await submitGuests(stack, due, id);
    await playUntil(stack, calendar.secondsAt(firstDay + played, HOURS.close));
    onDay(played + 1);
  }
  const { status } = await stack.client.getSeason(id);
  if (status !== "closed") throw new Error(`Season ${id} is still ${status} after its last day.`);
}

/** Jumps from one of the Arena's moments to the next, and lets it work at each. */
export async function playUntil(
  stack: LocalStack,
  untilSeconds: number,
  onClose?: (date: string) => void,
): Promise<void> {
  const { calendar } = stack.world;
  const fromSeconds = stack.nowSeconds();
  for (const day of calendar.daysOver(fromSeconds, untilSeconds)) {
    if (calendar.secondsAt(day, HOURS.close) <= fromSeconds) continue;
    for (const hour of await busyHours(stack, calendar.dateOf(day))) {
      const seconds = calendar.secondsAt(day, hour);
      if (seconds <= fromSeconds || seconds > untilSeconds) continue;
      await stack.jumpTo(seconds);
      await stack.runArena();
      if (hour === HOURS.close) onClose?.(calendar.dateOf(day));
    }
  }
  if (untilSeconds > stack.nowSeconds()) await stack.jumpTo(untilSeconds);
}

/** Only a season's first day has a seed to draw. */
async function busyHours(stack: LocalStack, date: string): Promise<number[]> {
  const { items } = await stack.client.listSeasons({ status: "open" });
  const isFirstDay = items.some(({ firstDay }) => firstDay === date);
  return [...(isFirstDay ? [HOURS.seed] : []), HOURS.deadline, HOURS.close];
}

/** Enters the guests in the season that is open, and gives its id. */
export async function enterOpenSeason(stack: LocalStack): Promise<string> {
  const [open] = (await stack.client.listSeasons({ status: "open" })).items;
  if (open === undefined) throw new Error("No season followed the first one.");
  await submitGuests(stack, GUESTS, open.id);
  return open.id;
}

async function submitGuests(
  stack: LocalStack,
  guests: ArenaAgent[],
  seasonId: string,
): Promise<void> {
  for (const guest of guests) {
    await runAgent(stack.client, guest, { key: await importKey(keyOf(guest.name)), seasonId });
  }
}
