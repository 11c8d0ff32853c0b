import { DAY_MS, HOUR_MS, isoDate } from "../../core/time.ts";

const SEED_HOUR = 20;
const DEADLINE_HOUR = 21;
const CLOSE_HOUR = 22;
const SESSIONS_OPEN_TO_ENTRY = 3;

/** How long after its last day a season waits for a close at which no instrument is refused. */
const OVERTIME_DAYS = 7;

/** The part of a manifest that fixes its dates. Dates are UTC days, so they compare as text. */
export interface Calendar {
  firstDay: string;
  days: number;
}

export function addDays(date: string, days: number): string {
  return isoDate(Date.parse(date) + days * DAY_MS);
}

/** The control is seeded by the last block before this, which has time to become final by 21:00. */
export function seedMs(firstDay: string): number {
  return Date.parse(firstDay) + SEED_HOUR * HOUR_MS;
}

/** From this instant on, an intent for the day's session is late. */
export function deadlineMs(date: string): number {
  return Date.parse(date) + DEADLINE_HOUR * HOUR_MS;
}

export function closeMs(date: string): number {
  return Date.parse(date) + CLOSE_HOUR * HOUR_MS;
}

export function lastDay({ firstDay, days }: Calendar): string {
  return addDays(firstDay, days - 1);
}

/** The day on which the season ends even on carried closes. */
export function lastOvertimeDay(calendar: Calendar): string {
  return addDays(lastDay(calendar), OVERTIME_DAYS);
}

export function lastSession(calendar: Calendar): string {
  return addDays(lastDay(calendar), -1);
}

/** The last session in which a key may enter, or an abstainer first allocate. */
export function lastEntrySession({ firstDay, days }: Calendar): string {
  return addDays(firstDay, Math.min(SESSIONS_OPEN_TO_ENTRY, days - 1) - 1);
}

/** A manifest must be fixed before its seed is known, or the operator could choose the draw. */
export function earliestFirstDay(nowMs: number): string {
  const today = isoDate(nowMs);
  return nowMs < seedMs(today) ? today : addDays(today, 1);
}
