import { DAY_SECONDS, isoDate, SECOND_MS } from "../../src/core/time.ts";

const HOUR_SECONDS = 3600;
const CLOSE_HOUR = 22;

/** Numbers the days so that day 0 holds the last close before the present. */
export interface Calendar {
  /** A time on that day, in UTC. */
  secondsAt(day: number, hour: number): number;
  dateOf(day: number): string;
  dayAt(seconds: number): number;
  /** Every day that this span touches. */
  daysOver(fromSeconds: number, toSeconds: number): number[];
}

export function calendarAt(presentSeconds: number): Calendar {
  const dayZero = Math.floor((presentSeconds - CLOSE_HOUR * HOUR_SECONDS) / DAY_SECONDS);
  const secondsAt = (day: number, hour: number) =>
    (dayZero + day) * DAY_SECONDS + Math.round(hour * HOUR_SECONDS);
  const dayAt = (seconds: number) => Math.floor(seconds / DAY_SECONDS) - dayZero;
  return {
    secondsAt,
    dayAt,
    dateOf: (day) => isoDate(secondsAt(day, 0) * SECOND_MS),
    daysOver(fromSeconds, toSeconds) {
      const length = dayAt(toSeconds) - dayAt(fromSeconds) + 1;
      return Array.from({ length }, (_, index) => dayAt(fromSeconds) + index);
    },
  };
}
