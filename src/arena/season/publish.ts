import { deadlineMs } from "../rules/calendar.ts";
import { isEntryOpen, openSession } from "../rules/intake.ts";
import { createPublicationDigest } from "../rules/publication-digest.ts";
import { forgetClients } from "./store/access.ts";
import { readSessionIntents } from "./store/intents.ts";
import { addCheckpoint, appendToLog } from "./store/log.ts";
import { type Progress, readProgress, type SeasonStore, updateProgress } from "./store/progress.ts";

const INTENTS_PER_READ = 1000;

export function nextSession({ manifest }: SeasonStore, progress: Progress): string | null {
  if (progress.voided) return null;
  return openSession({ manifest, publishedThrough: progress.publishedThrough });
}

/**
 * Publishes every session whose deadline has come. Each request begins with this, so the deadline
 * holds to the millisecond however late the alarm is.
 */
export function publishDue(store: SeasonStore, nowMs: number): Progress {
  for (;;) {
    const progress = readProgress(store.sql);
    const session = nextSession(store, progress);
    if (session === null || nowMs < deadlineMs(session)) return progress;
    store.sql.transaction(() => publish(store, session, nowMs));
  }
}

function publish({ sql, manifest }: SeasonStore, session: string, nowMs: number): void {
  const digest = createPublicationDigest();
  for (let after: number | undefined = 0; after !== undefined; ) {
    const intents = readSessionIntents(sql, session, after, INTENTS_PER_READ);
    for (const { intentHash, weights } of intents) digest.add(intentHash, weights);
    after = intents.at(-1)?.position;
  }
  const record = appendToLog(sql, nowMs, { kind: "publication", session, ...digest.finish() });
  addCheckpoint(sql, { kind: "deadline", session }, record);
  updateProgress(sql, { publishedThrough: session, sealedCount: 0 });
  if (!isEntryOpen({ manifest, publishedThrough: session })) forgetClients(sql);
}
