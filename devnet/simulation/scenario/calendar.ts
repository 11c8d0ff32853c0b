import { SECOND_MS } from "../../../src/core/time.ts";
import { calendarAt } from "../../world/calendar.ts";
import { PUSH } from "../../world/market.ts";

/** Fixed, so that every chain that is built has the same blocks. */
export const CALENDAR = calendarAt(Date.UTC(2027, 2, 20) / SECOND_MS);

/** Days count from the season's first. The market's one refused close falls on the second. */
export function marketDay(day: number): number {
  return PUSH.day + day - 2;
}

export function dateOf(day: number): string {
  return CALENDAR.dateOf(marketDay(day));
}

/** `time` is UTC, as in "20:40". */
export function secondsAt(day: number, time: string): number {
  return Date.parse(`${dateOf(day)}T${time}Z`) / SECOND_MS;
}
