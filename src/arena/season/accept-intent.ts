import { assert } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import { isoTime } from "../../core/time.ts";
import type { LogRecord } from "../../protocol/arena/log.ts";
import type { Receipt } from "../../protocol/arena/receipt.ts";
import type { IntentCheck } from "../../protocol/arena/routes.ts";
import { statementSigningBytes } from "../../protocol/arena/signing.ts";
import { ProblemError } from "../../protocol/problem.ts";
import { deadlineMs } from "../rules/calendar.ts";
import { intentsAfter, isHouseKey } from "../rules/intake.ts";
import type { Draft, Submission } from "../rules/submission.ts";
import { type SeasonHost, seasonSigner } from "./host.ts";
import { type Applicant, judgeIntent, seatChange, storedBytesAfter } from "./judge-intent.ts";
import { publishDue } from "./publish.ts";
import type { Sender } from "./sender.ts";
import { addClientKey } from "./store/access.ts";
import { findEntry, hasAllocatedBy, saveCredentials, saveEntry } from "./store/entries.ts";
import { eraseReplacedIntent, insertIntent } from "./store/intents.ts";
import { appendToLog, type LogHead, readRecord } from "./store/log.ts";
import { type Progress, type SeasonStore, updateProgress } from "./store/progress.ts";

/** Ed25519 is deterministic, so a repeat gets the very same receipt without one being stored. */
export async function submit(
  host: SeasonHost,
  store: SeasonStore,
  sent: Submission,
  sender: Sender,
): Promise<{ receipt: Receipt; isRepeat: boolean }> {
  const signer = await seasonSigner(host, store);
  const { receipt, isRepeat } = acceptIntent(store, sent, sender, host.runtime.now());
  const signature = await signer.sign(statementSigningBytes("receipt", receipt));
  return { receipt: { ...receipt, signature }, isRepeat };
}

/** Null if the operator no longer has the season's key. The record is still served without it. */
export async function signHead(
  host: SeasonHost,
  store: SeasonStore,
  head: LogHead,
): Promise<Hex | null> {
  const signer = await seasonSigner(host, store).catch(() => null);
  const statement = { manifestHash: store.manifestHash, ...head };
  return signer?.sign(statementSigningBytes("head", statement)) ?? null;
}

interface Acceptance {
  receipt: Omit<Receipt, "signature">;
  isRepeat: boolean;
}

/** Decides and stores with no await between, so no deadline or other intent can come between. */
function acceptIntent(
  store: SeasonStore,
  sent: Submission,
  sender: Sender,
  nowMs: number,
): Acceptance {
  const { progress, entry, repeated } = screen(store, sent, sender, nowMs);
  const record =
    repeated ?? store.sql.transaction(() => seal(store, progress, { entry, sender }, sent, nowMs));
  return { receipt: receiptFor(store, record), isRepeat: repeated !== undefined };
}

export function dryRun(
  store: SeasonStore,
  draft: Draft,
  sender: Sender,
  nowMs: number,
): Omit<IntentCheck, "signatureChecked"> {
  const { repeated } = screen(store, draft, sender, nowMs);
  const { session } = draft.intent;
  const deadline = isoTime(deadlineMs(session));
  return { ok: true, intentHash: draft.intentHash, session, deadline, repeat: Boolean(repeated) };
}

/**
 * A repeated intent gets its receipt even after the deadline, since the first reply may have been
 * lost.
 */
function screen(store: SeasonStore, draft: Draft, sender: Sender, nowMs: number) {
  const progress = publishDue(store, nowMs);
  const entry = draft.publicKey && findEntry(store.sql, draft.publicKey);
  if (entry?.intentHash === draft.intentHash) {
    return { progress, entry, repeated: readRecord(store.sql, entry.position) };
  }
  const refusal = judgeIntent(store, progress, draft, { entry, sender });
  if (refusal) throw new ProblemError(refusal);
  return { progress, entry };
}

function seal(
  store: SeasonStore,
  progress: Progress,
  applicant: Applicant,
  sent: Submission,
  nowMs: number,
): LogRecord {
  const { sql, manifest } = store;
  const { entry, sender } = applicant;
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
  insertIntent(sql, { id: entryId, hiddenReason: entry?.hiddenReason ?? null }, record, sent);
  if (entry === undefined) saveCredentials(sql, entryId, sender);
  if (!isHouseKey(manifest, publicKey)) takeSeat(store, progress, applicant, sent);

  if (entry?.session === session) {
    eraseReplacedIntent(sql, entry.position);
  } else {
    const isNewGuest = entry === undefined && !isHouseKey(manifest, publicKey);
    const guestCount = progress.guestCount + Number(isNewGuest);
    updateProgress(sql, { guestCount, sealedCount: progress.sealedCount + 1 });
  }
  return record;
}

function takeSeat(store: SeasonStore, progress: Progress, applicant: Applicant, sent: Submission) {
  const { from, to } = seatChange(applicant, sent);
  if (progress.seats === undefined || from === to) return;
  const seats = { ...progress.seats, [to]: progress.seats[to] + 1 };
  if (from !== undefined) seats[from] -= 1;
  updateProgress(store.sql, { seats });

  const { client, isEstablished } = applicant.sender;
  if (from === undefined && client !== undefined) addClientKey(store, { client, isEstablished });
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
