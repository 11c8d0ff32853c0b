import { defined } from "../../core/errors.ts";
import { isoDate } from "../../core/time.ts";
import type { PartOf } from "../../protocol/arena/bundle.ts";
import { ARENA_LIMITS } from "../../protocol/arena/limits.ts";
import { headAfter, type LogRecord } from "../../protocol/arena/log.ts";
import { statementSigningBytes, verifySignature } from "../../protocol/arena/signing.ts";
import { deadlineMs } from "../rules/calendar.ts";
import { isEntryOpen, isHouseKey, openSession } from "../rules/intake.ts";
import { createPublicationDigest } from "../rules/publication-digest.ts";
import { guestSeats } from "../rules/seating.ts";
import { checkClose, hasLastClose } from "./check-close.ts";
import { checkIntent } from "./check-intent.ts";
import { BundleError } from "./findings.ts";
import type { EventOf, Replay } from "./replay.ts";

/** Checks a record's link to the one before, and then plays its event. */
export async function checkRecord(replay: Replay, part: PartOf<"record">): Promise<void> {
  const { findings } = replay;
  const { record, intent, closes } = part;
  const { event, position, head } = record;
  checkPlace(replay, part);
  checkLink(replay, record);
  Object.assign(replay, { position, head });

  switch (event.kind) {
    case "manifest":
      return findings.compare("manifest", "Its hash", replay.manifestHash, event.manifestHash);
    case "intent":
      return checkIntent(replay, record, event, intent);
    case "publication":
      return checkPublication(replay, record, event);
    case "close":
      return checkClose(replay, event, closes);
    case "seed":
      if (replay.seed) findings.fault("control", `Position ${position} is a second seed.`);
      replay.seed ??= event;
      return;
    case "ranking":
      if (!hasLastClose(replay)) findings.fault("ranking", "It comes before the last close.");
      replay.checkpoints.push({ kind: "freeze", session: event.date, position, head });
      replay.ending = event;
      return;
    case "void": {
      const session = isoDate(Date.parse(record.at));
      replay.checkpoints.push({ kind: "void", session, position, head });
      replay.ending = event;
    }
  }
}

/** Without the arena's signature on the last head, anyone could cut the log short or rewrite it. */
export async function checkEnd(replay: Replay, end: PartOf<"end">): Promise<void> {
  const { findings, manifest, manifestHash, position, head } = replay;
  const { part: _, signature, ...signed } = end;
  findings.compare("log", "The signed end of the log", signed, { manifestHash, position, head });
  const message = statementSigningBytes("head", signed);
  if (signature === null || !(await verifySignature(manifest.arenaKey, signature, message))) {
    findings.fault("log", "The end of the log is not signed by the manifest's arenaKey.");
  }
  for (const sealed of replay.sealed.values()) {
    if (sealed.weights === undefined) continue;
    const line = `The intent at position ${sealed.position} is shown, yet the log never publishes it.`;
    findings.fault("log", line);
  }
}

function checkPlace({ findings, ending, position }: Replay, part: PartOf<"record">): void {
  const { kind } = part.record.event;
  const subject = `The ${kind} record at position ${part.record.position}`;
  if (ending) throw new BundleError("log", `${subject} comes after the season's end.`);
  if ((kind === "manifest") !== (position === -1)) {
    findings.fault("log", `${subject} is out of place: a log has one manifest, at its start.`);
  }
  if ((part.intent && kind !== "intent") || (part.closes && kind !== "close")) {
    findings.fault("log", `${subject} has something attached that it does not cover.`);
  }
}

function checkLink({ findings, position: last, head }: Replay, record: LogRecord): void {
  const { position, event } = record;
  const whose = event.kind === "intent" ? ` (key ${event.publicKey})` : "";
  const subject = `The ${event.kind} record at position ${position}${whose}`;
  if (position > last + 1) {
    findings.fault("log", `The record at position ${last + 1} was dropped: ${position} is next.`);
  } else if (position <= last) {
    findings.fault("log", `${subject} follows position ${last}: a record was added or moved.`);
  } else if (record.previous !== head) {
    findings.fault("log", `${subject} does not link to the one before, so one was replaced.`);
  }
  if (headAfter(record) !== record.head) {
    findings.fault("log", `${subject} was changed: it does not hash to its head.`);
  }
}

function checkPublication(replay: Replay, record: LogRecord, event: EventOf<"publication">): void {
  const { findings, sealed, entries } = replay;
  const { kind: _, session, ...logged } = event;
  const subject = `The publication of ${session}`;
  if (session !== openSession(replay)) findings.fault("log", `${subject} is out of turn.`);
  if (Date.parse(record.at) < deadlineMs(session)) {
    findings.fault("log", `${subject} came at ${record.at}, before its deadline.`);
  }

  const digest = createPublicationDigest();
  for (const [publicKey, { position, intentHash, weights }] of sealed) {
    if (weights === undefined) {
      const line = `${subject} withholds the intent at position ${position} (key ${publicKey}).`;
      findings.fault("log", line);
      continue;
    }
    digest.add(intentHash, weights);
    const entry = defined(entries.get(publicKey));
    entry.published.push({ session, intentHash, weightsJson: JSON.stringify(weights) });
    entry.hasAllocated ||= weights.length > 0;
    replay.publishedCount += 1;
  }
  findings.compare("log", `${subject} does not match its intents`, logged, digest.finish());

  if (isEntryOpen(replay)) checkSeats(replay, subject);

  sealed.clear();
  replay.publishedThrough = session;
  const { position, head } = record;
  replay.checkpoints.push({ kind: "deadline", session, position, head });
}

/** A replaced intent shows only its hash, so seats can be counted only once a session is published. */
function checkSeats({ findings, manifest, entries }: Replay, subject: string): void {
  if (manifest.seating === undefined) return;
  const guests = [...entries].filter(([publicKey]) => !isHouseKey(manifest, publicKey));
  const seated = guests.filter(([, { hasAllocated }]) => hasAllocated).length;
  const abstaining = guests.length - seated;
  if (seated <= guestSeats(manifest) && abstaining <= ARENA_LIMITS.abstainers) return;
  const line = `${subject} leaves ${seated} entries and ${abstaining} abstainers, more than a season holds.`;
  findings.fault("compliance", line);
}
