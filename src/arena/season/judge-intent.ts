import type { Hex } from "../../core/hash.ts";
import { ARENA_LIMITS } from "../../protocol/arena/limits.ts";
import { type Problem, problem } from "../../protocol/problem.ts";
import { complianceRules, findRefusals, nonCompliant } from "../rules/compliance.ts";
import {
  type IntakeState,
  isHouseKey,
  refuseEntrant,
  refuseFirstAllocation,
  refuseNewcomer,
  refuseSession,
} from "../rules/intake.ts";
import { refuseClient, refuseSeat, type SeatKind, seatKind } from "../rules/seating.ts";
import type { Draft } from "../rules/submission.ts";
import type { Sender } from "./sender.ts";
import { countClientKeys, findBarReason } from "./store/access.ts";
import { type EntryRow, hasAllocatedBy } from "./store/entries.ts";
import type { Progress, SeasonStore } from "./store/progress.ts";

export interface Applicant {
  /** The key's entry, if it has one. */
  entry: EntryRow | undefined;
  sender: Sender;
}

/** Why the season cannot take this intent now, or null. */
export function judgeIntent(
  store: SeasonStore,
  progress: Progress,
  draft: Draft,
  applicant: Applicant,
): Problem | null {
  const { manifest, manifestHash } = store;
  const { entry } = applicant;
  const { intent, publicKey } = draft;
  const { publishedThrough, guestCount, voided } = progress;
  if (voided) return problem("entry-closed", `This season is void: ${voided.reason}`);

  const intake = { manifest, publishedThrough, guestCount };
  const refusal =
    refuseManifest(intent.manifestHash, manifestHash) ??
    refuseSession(intake, intent.session) ??
    refuseBarred(store, publicKey) ??
    refuseKey(intake, draft, entry);
  if (refusal) return refusal;

  const author = { publicKey, hasAllocated: hasAllocatedBy(entry, publishedThrough) };
  const violations = findRefusals(intent, complianceRules(manifest, progress.suspended), author);
  if (violations.length > 0) return nonCompliant(violations);
  // Last, since the seat depends on whether the intent allocates, or may abstain.
  return refuseSeating(store, progress, draft, applicant);
}

/** The seat that the key has, if any, and the one that this intent needs. */
export function seatChange(
  { entry, sender }: Applicant,
  { intent }: Draft,
): { from: SeatKind | undefined; to: SeatKind } {
  const isEstablished = entry ? entry.isEstablished === 1 : sender.isEstablished;
  return {
    from: entry && seatKind({ allocates: entry.allocatedFrom !== null, isEstablished }),
    to: seatKind({ allocates: intent.allocations.length > 0, isEstablished }),
  };
}

function refuseSeating(
  store: SeasonStore,
  { seats }: Progress,
  draft: Draft,
  applicant: Applicant,
) {
  const { manifest } = store;
  if (!seats || !draft.publicKey || isHouseKey(manifest, draft.publicKey)) return null;
  const { from, to } = seatChange(applicant, draft);
  if (from === to) return null;
  const { client, isEstablished } = applicant.sender;
  const isCounted = from === undefined && client !== undefined;
  const enteredCount = isCounted ? countClientKeys(store, { client, isEstablished }) : 0;
  return refuseClient(manifest, enteredCount) ?? refuseSeat(manifest, seats, to);
}

function refuseBarred({ sql }: SeasonStore, publicKey: Hex | undefined): Problem | null {
  const reason = publicKey && findBarReason(sql, publicKey);
  return reason ? problem("not-admitted", `The operator has barred this key: ${reason}`) : null;
}

/** A replaced intent's bytes no longer count towards the limit. */
export function storedBytesAfter(entry: EntryRow | undefined, draft: Draft): number {
  const freedBytes = entry?.session === draft.intent.session ? entry.bodyBytes : 0;
  return (entry?.storedBytes ?? 0) - freedBytes + draft.bodyBytes;
}

function refuseManifest(given: Hex, manifestHash: Hex): Problem | null {
  if (given === manifestHash) return null;
  const detail = `The intent is for another season. This one's manifestHash is ${manifestHash}.`;
  return problem("wrong-manifest", detail);
}

function refuseKey(intake: IntakeState, draft: Draft, entry: EntryRow | undefined): Problem | null {
  const { publicKey, intent } = draft;
  if (publicKey === undefined) return null;
  if (entry === undefined) return refuseNewcomer(intake, publicKey);

  const isFirstAllocation =
    intent.allocations.length > 0 && !hasAllocatedBy(entry, intake.publishedThrough);
  return (
    refuseEntrant(entry, intent) ??
    (isFirstAllocation ? refuseFirstAllocation(intake) : null) ??
    refuseStorage(storedBytesAfter(entry, draft))
  );
}

function refuseStorage(storedBytes: number): Problem | null {
  const excess = storedBytes - ARENA_LIMITS.storedBytesPerEntry;
  if (excess <= 0) return null;
  const detail = `An entry may store ${ARENA_LIMITS.storedBytesPerEntry / 1024} KiB of intents, and this one is ${excess} bytes too long.`;
  return problem("entry-full", detail);
}
