import { describeError } from "../../core/errors.ts";
import { SECOND_MS } from "../../core/time.ts";
import { closeMs } from "../rules/calendar.ts";
import { isMarking, markPage, nextCloseDate, recordCloses } from "./close-day.ts";
import { dueTimesMs } from "./due.ts";
import { absentHouseAgents, enterHouseAgent } from "./enter-house.ts";
import type { SeasonHost } from "./host.ts";
import { publishDue } from "./publish.ts";
import { renewIfDue } from "./renew.ts";
import { readProgress, type SeasonStore, updateProgress } from "./store/progress.ts";
import { describeTrouble } from "./trouble.ts";

/** A step is one close or one page of marks. This many stay well within 30 s of CPU. */
const STEPS_PER_ADVANCE = 100;

/** How soon work that is due is tried again: a block that is not final, or a source that is down. */
const RETRY_MS = 30 * SECOND_MS;

/** A timer may fire a moment early, and must not then spin. */
const SHORTEST_WAIT_MS = 100;

/**
 * Does the work that is due by `nowMs`, and sets the alarm for the rest. Every step is decided from
 * storage and saved whole, so it may be called at any time, and cut short at any point.
 */
export async function advanceTo(
  host: SeasonHost,
  store: SeasonStore,
  nowMs: number,
  deliver: () => Promise<void>,
): Promise<void> {
  const { runtime } = host;
  const troubles: string[] = [];
  // One stage's failure stops no other: an endpoint that is down must not hold back a deadline.
  const attempt = <T>(stage: string, work: () => Promise<T>) =>
    work().catch((error: unknown) => {
      const cause = describeError(error);
      troubles.push(describeTrouble(stage, error));
      runtime.log("warn", "season-stage-failed", { season: store.manifest.id, stage, cause });
    });

  publishDue(store, nowMs);
  // First, since a head proves nothing unless it is attested before its close.
  await attempt("copy to D1", deliver);
  const closing = await attempt("close a day", () => catchUp(host, store, nowMs));
  for (const { agent, readyAtMs } of absentHouseAgents(store, readProgress(store.sql))) {
    if (readyAtMs > nowMs) continue;
    await attempt(`enter ${agent.name}`, () => enterHouseAgent(host, store, agent));
  }
  await attempt("announce the next season", () => renewIfDue(host, store));

  updateProgress(store.sql, { trouble: troubles[0] ?? null });
  troubles.length = 0;
  await attempt("copy to D1", deliver);
  await setAlarm(host, store, { hasMore: closing === "more", mustRetry: troubles.length > 0 });
}

/** Takes each day in turn through its close and all of its marks. */
async function catchUp({ market, runtime }: SeasonHost, store: SeasonStore, nowMs: number) {
  for (let step = 0; step < STEPS_PER_ADVANCE; step++) {
    const progress = readProgress(store.sql);
    if (isMarking(progress)) {
      markPage(store, runtime.now());
      // Yields between pages, so that waiting intents are handled.
      await runtime.sleep(0);
      continue;
    }
    const date = nextCloseDate(progress);
    if (date === null || nowMs < closeMs(date)) return "done";
    const reading = await market.readDay(store.manifest.universe, date);
    if (reading === null) return "done";
    recordCloses(store, reading, runtime.now());
  }
  return "more";
}

async function setAlarm(
  host: SeasonHost,
  store: SeasonStore,
  { hasMore, mustRetry }: { hasMore: boolean; mustRetry: boolean },
): Promise<void> {
  const nowMs = host.runtime.now();
  const times = dueTimesMs(store).map((time) => (time > nowMs ? time : nowMs + RETRY_MS));
  if (mustRetry) times.push(nowMs + RETRY_MS);
  if (hasMore) times.push(nowMs);
  if (times.length > 0) await host.wakeAt(Math.max(Math.min(...times), nowMs + SHORTEST_WAIT_MS));
}
