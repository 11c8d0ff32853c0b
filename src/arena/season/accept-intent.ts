import { assert } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { deadlineMs } from "../../protocol/arena/calendar.ts";
import type { LogRecord } from "../../protocol/arena/log.ts";
import type { Receipt } from "../../protocol/arena/receipt.ts";
import type { IntentCheck } from "../../protocol/arena/routes.ts";
import { ProblemError } from "../../protocol/problem.ts";
import { intentsAfter, isHouseKey } from "../rules/door.ts";
import type { Draft, Submission } from "../rules/submission.ts";
import { judgeIntent, storedBytesAfter } from "./judge-intent.ts";
import { publishDue } from "./publish.ts";
import { type EntryRow, findEntry, hasAllocatedBy, saveEntry } from "./store/entries.ts";
import { eraseReplacedIntent, insertIntent } from "./store/intents.ts";
import { appendToLog, readRecord } from "./store/log.ts";
import { type Progress, type SeasonStore, updateProgress } from "./store/progress.ts";

export interface Acceptance {
  receipt: Omit<Receipt, "signature">;
  isRepeat: boolean;
}

/** Decides and stores with no await between, so no deadline or other intent can come between. */
export function acceptIntent(store: SeasonStore, sent: Submission, nowMs: number): Acceptance {
  const { progress, entry, repeated } = screen(store, sent, nowMs);
  const record = repeated ?? store.sql.transaction(() => seal(store, progress, entry, sent, nowMs));
  return { receipt: receiptFor(store, record), isRepeat: repeated !== undefined };
}

export function dryRun(
  store: SeasonStore,
  draft: Draft,
  nowMs: number,
): Omit<IntentCheck, "signatureChecked"> {
  const { repeated } = screen(store, draft, nowMs);
  const { session } = draft.intent;
  const deadline = isoTime(deadlineMs(session));
  return { ok: true, intentHash: draft.intentHash, session, deadline, repeat: Boolean(repeated) };
}

/** A repeat is answered even after the deadline, since its first reply may have been lost. */
function screen(store: SeasonStore, draft: Draft, nowMs: number) {
  const progress = publishDue(store, nowMs);
  const entry = draft.publicKey && findEntry(store.sql, draft.publicKey);
  if (entry?.intentHash === draft.intentHash) {
    return { progress, entry, repeated: readRecord(store.sql, entry.position) };
  }
  const refusal = judgeIntent(store, progress, draft, entry);
  if (refusal) throw new ProblemError(refusal);
  return { progress, entry };
}

function seal(
  { sql, manifest }: SeasonStore,
  progress: Progress,
  entry: EntryRow | undefined,
  sent: Submission,
  nowMs: number,
): LogRecord {
  const { publicKey, intentHash, intent } = sent;
  const { session, sequence } = intent;
  const record = appendToLog(sql, nowMs, {
    kind: "intent",
    session,
    publicKey,
    sequence,
    intentHash,
  });

  const allocatesFrom = intent.allocations.length > 0 ? session : null;
  const hasAllocated = entry && hasAllocatedBy(entry, progress.publishedThrough);
  const entryId = saveEntry(sql, {
    publicKey,
    session,
    position: record.position,
    allocatedFrom: hasAllocated ? entry.allocatedFrom : allocatesFrom,
    intentsInSession: intentsAfter(entry, session),
    storedBytes: storedBytesAfter(entry, sent),
  });
  insertIntent(sql, entryId, record, sent);

  if (entry?.session === session) {
    eraseReplacedIntent(sql, entry.position);
  } else {
    const isNewGuest = entry === undefined && !isHouseKey(manifest, publicKey);
    const guestCount = progress.guestCount + Number(isNewGuest);
    updateProgress(sql, { guestCount, sealedCount: progress.sealedCount + 1 });
  }
  return record;
}

function receiptFor({ manifest, manifestHash }: SeasonStore, record: LogRecord) {
  const { event, at, position, head } = record;
  assert(event.kind === "intent", "a receipt is for an intent");
  const { publicKey, session, sequence, intentHash } = event;
  return {
    seasonId: manifest.id,
    manifestHash,
    publicKey,
    session,
    sequence,
    intentHash,
    receivedAt: at,
    position,
    head,
    arenaKey: manifest.arenaKey,
  };
}
