import type { Hex } from "../../core/hash.ts";
import { findViolations, nonCompliant } from "../../protocol/arena/compliance.ts";
import { ARENA_LIMITS } from "../../protocol/arena/limits.ts";
import { type Problem, problem } from "../../protocol/problem.ts";
import { complianceRules } from "../rules/compliance-rules.ts";
import {
  type Door,
  refuseEntrant,
  refuseFirstAllocation,
  refuseNewcomer,
  refuseSession,
} from "../rules/door.ts";
import type { Draft } from "../rules/submission.ts";
import { type EntryRow, hasAllocatedBy } from "./store/entries.ts";
import type { Progress, SeasonStore } from "./store/progress.ts";

/** Why the season cannot take this intent now, or null. `entry` is its key's, if it has one. */
export function judgeIntent(
  { manifest, manifestHash }: SeasonStore,
  progress: Progress,
  draft: Draft,
  entry: EntryRow | undefined,
): Problem | null {
  const { intent, publicKey } = draft;
  const { publishedThrough, guestCount, voided } = progress;
  if (voided) return problem("entry-closed", `This season is void: ${voided.reason}`);

  const door = { manifest, publishedThrough, guestCount };
  const refusal =
    refuseManifest(intent.manifestHash, manifestHash) ??
    refuseSession(door, intent.session) ??
    refuseKey(door, draft, entry);
  if (refusal) return refusal;

  const author = { publicKey, hasAllocated: hasAllocatedBy(entry, publishedThrough) };
  const violations = findViolations(intent, complianceRules(manifest, progress.suspended), author);
  return violations.length > 0 ? nonCompliant(violations) : null;
}

/** A replaced intent gives its bytes back. */
export function storedBytesAfter(entry: EntryRow | undefined, draft: Draft): number {
  const freedBytes = entry?.session === draft.intent.session ? entry.bodyBytes : 0;
  return (entry?.storedBytes ?? 0) - freedBytes + draft.bodyBytes;
}

function refuseManifest(given: Hex, manifestHash: Hex): Problem | null {
  if (given === manifestHash) return null;
  const detail = `The intent is for another season. This one's manifestHash is ${manifestHash}.`;
  return problem("wrong-manifest", detail);
}

function refuseKey(door: Door, draft: Draft, entry: EntryRow | undefined): Problem | null {
  const { publicKey, intent } = draft;
  if (publicKey === undefined) return null;
  if (entry === undefined) return refuseNewcomer(door, publicKey);

  const isFirstAllocation =
    intent.allocations.length > 0 && !hasAllocatedBy(entry, door.publishedThrough);
  return (
    refuseEntrant(entry, intent) ??
    (isFirstAllocation ? refuseFirstAllocation(door) : null) ??
    refuseStorage(storedBytesAfter(entry, draft))
  );
}

function refuseStorage(storedBytes: number): Problem | null {
  const excess = storedBytes - ARENA_LIMITS.storedBytesPerEntry;
  if (excess <= 0) return null;
  const detail = `An entry may store ${ARENA_LIMITS.storedBytesPerEntry / 1024} KiB of intents, and this one is ${excess} bytes too long.`;
  return problem("entry-full", detail);
}
