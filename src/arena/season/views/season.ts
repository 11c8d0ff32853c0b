import { isoTime } from "../../../core/time.ts";
import type { Season } from "../../../protocol/arena/season.ts";
import { deadlineMs, lastDay, lastEntrySession } from "../../rules/calendar.ts";
import { isEntryOpen } from "../../rules/intake.ts";
import { nextSession, publishDue } from "../publish.ts";
import { countEntries } from "../store/entries.ts";
import { readHead } from "../store/log.ts";
import type { Progress, SeasonStore } from "../store/progress.ts";

export function viewSeason(store: SeasonStore, nowMs: number): Season {
  const { sql, manifest, manifestHash } = store;
  const progress = publishDue(store, nowMs);
  const session = nextSession(store, progress);
  return {
    ...manifest,
    manifestHash,
    status: statusOf(store, progress),
    admission: manifest.admission === "open" ? "open" : "listed",
    universe: manifest.universe.map((instrument) => ({
      ...instrument,
      suspended: progress.suspended.includes(instrument.instrumentId),
    })),
    lastDay: lastDay(manifest),
    entryClosesAt: isoTime(deadlineMs(lastEntrySession(manifest))),
    nextSession:
      session === null ? null : { date: session, deadline: isoTime(deadlineMs(session)) },
    serverTime: isoTime(nowMs),
    entryCount: countEntries(sql),
    sealedCount: progress.sealedCount,
    lastCloseDate: progress.closedThrough,
    log: readHead(sql),
    result: progress.result,
    voided: progress.voided,
    nextSeasonId: progress.nextSeasonId,
    ...(progress.renewAtMs !== null && { renewsAt: isoTime(progress.renewAtMs) }),
  };
}

function statusOf({ manifest }: SeasonStore, progress: Progress): Season["status"] {
  const { voided, result, publishedThrough } = progress;
  if (voided) return "void";
  if (result) return "closed";
  return isEntryOpen({ manifest, publishedThrough }) ? "open" : "running";
}
