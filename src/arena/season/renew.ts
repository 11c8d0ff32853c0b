import { DAY_MS, HOUR_MS } from "../../core/time.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import type { SeasonFile } from "../../protocol/arena/season-file.ts";
import { ProblemError } from "../../protocol/problem.ts";
import { announceSeason } from "../announce.ts";
import { addDays, earliestFirstDay, lastDay } from "../rules/calendar.ts";
import { seasonFileOf } from "../season-file.ts";
import type { SeasonHost } from "./host.ts";
import { readBars } from "./store/access.ts";
import { hasEnded, readProgress, type SeasonStore, updateProgress } from "./store/progress.ts";
import { describeTrouble } from "./trouble.ts";

/** Admission costs hundreds of calls, so after an outage it is not tried every minute. */
const RETRY_AFTER_OUTAGE_MS = HOUR_MS / 4;

/** Announces the season that follows this one, once entry to this one has closed. */
export async function renewIfDue(host: SeasonHost, { sql, manifest }: SeasonStore): Promise<void> {
  const { renewAtMs, voided } = readProgress(sql);
  if (renewAtMs === null || host.runtime.now() < renewAtMs) return;
  const dayAfter = addDays(lastDay(manifest), 1);
  const isOnSchedule = !voided && dayAfter >= earliestFirstDay(host.runtime.now());
  const file = followingFile(manifest, isOnSchedule ? dayAfter : undefined);
  try {
    // It may exist already: made by the operator, or by a try that was cut short.
    if (!(await host.seasonExists(file.id))) {
      const following = await announceSeason(host, file, "leave-out");
      // If the season was voided meanwhile, that has cancelled or rescheduled the renewal.
      if (readProgress(sql).renewAtMs !== renewAtMs) return;
      await host.createSeason({ ...following, bars: readBars(sql) });
    }
    updateProgress(sql, { nextSeasonId: file.id, renewAtMs: null, renewTrouble: null });
  } catch (error) {
    const progress = readProgress(sql);
    const isRefused = error instanceof ProblemError && error.problem.code === "admission-failed";
    const givesUp = progress.renewAtMs === null || (isRefused && hasEnded(progress));
    const retryAtMs = host.runtime.now() + (isRefused ? DAY_MS : RETRY_AFTER_OUTAGE_MS);
    const renewTrouble = describeTrouble("announce the next season", error);
    updateProgress(sql, { renewAtMs: givesUp ? null : retryAtMs, renewTrouble });
    throw error;
  }
}

/** `base` is followed by `base-2`, and `base-09` by `base-10`. */
export function followingId(id: string): string {
  const [, stem, digits] = /^(.*-|[a-z]*)(\d+)$/.exec(id) ?? [];
  if (digits === undefined) return `${id}-2`;
  return `${stem}${String(BigInt(digits) + 1n).padStart(digits.length, "0")}`;
}

function followingFile(manifest: Manifest, firstDay: string | undefined): SeasonFile {
  return { ...seasonFileOf(manifest), id: followingId(manifest.id), firstDay };
}
