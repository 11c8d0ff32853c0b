import { closeMs, deadlineMs } from "../rules/calendar.ts";
import { isMarking, nextCloseDate } from "./close-day.ts";
import { absentHouseAgents } from "./enter-house.ts";
import { nextSession } from "./publish.ts";
import { readOutbox } from "./store/outbox.ts";
import { readProgress, type SeasonStore } from "./store/progress.ts";

const AT_ONCE = 0;

/** The times of all the work that the season can foresee. Some may be past. */
export function dueTimesMs(store: SeasonStore): number[] {
  const progress = readProgress(store.sql);
  const session = nextSession(store, progress);
  const closeDate = nextCloseDate(progress);
  return [
    isMarking(progress) || readOutbox(store.sql).length > 0 ? AT_ONCE : null,
    session === null ? null : deadlineMs(session),
    closeDate === null ? null : closeMs(closeDate),
    progress.renewAtMs,
    ...absentHouseAgents(store, progress).map(({ readyAtMs }) => readyAtMs),
  ].filter((time) => time !== null);
}

/** When the season next has work, or null if it never will. */
export function dueAtMs(store: SeasonStore): number | null {
  const times = dueTimesMs(store);
  return times.length === 0 ? null : Math.min(...times);
}
