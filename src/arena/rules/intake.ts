import type { Hex } from "../../core/hash.ts";
import { isoTime } from "../../core/time.ts";
import { ARENA_LIMITS } from "../../protocol/arena/limits.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import { type Problem, problem } from "../../protocol/problem.ts";
import { addDays, deadlineMs, lastEntrySession, lastSession } from "./calendar.ts";

// Who may send an intent, and when. The season and its verifier both apply these rules.

export interface IntakeState {
  manifest: Manifest;
  /** The newest published session. It starts as the day before the first. */
  publishedThrough: string;
  /** Entries other than house agents. */
  guestCount: number;
}

/** What these rules need to know of a key. */
export interface Entrant {
  /** Of its newest intent. */
  session: string;
  sequence: number;
  intentsInSession: number;
}

export function openSession({
  manifest,
  publishedThrough,
}: Omit<IntakeState, "guestCount">): string | null {
  return publishedThrough < lastSession(manifest) ? addDays(publishedThrough, 1) : null;
}

export function isEntryOpen({
  manifest,
  publishedThrough,
}: Omit<IntakeState, "guestCount">): boolean {
  return publishedThrough < lastEntrySession(manifest);
}

export function isHouseKey(manifest: Manifest, publicKey: Hex): boolean {
  return manifest.houseAgents.some((agent) => agent.publicKey === publicKey);
}

export function refuseSession(intake: IntakeState, session: string): Problem | null {
  const open = openSession(intake);
  if (session === open) return null;
  if (open === null) {
    const last = lastSession(intake.manifest);
    return problem("late", `The season's last deadline was ${isoTime(deadlineMs(last))}.`);
  }
  if (session < intake.manifest.firstDay || session > open) {
    return problem(
      "wrong-session",
      `The next session is ${open}, not ${session}. Sign for ${open}.`,
    );
  }
  const deadline = isoTime(deadlineMs(session));
  return problem("late", `The deadline was ${deadline}. Sign for the next session, ${open}.`);
}

export function refuseNewcomer(intake: IntakeState, publicKey: Hex): Problem | null {
  const { manifest } = intake;
  const isHouse = isHouseKey(manifest, publicKey);
  if (!isHouse && manifest.admission !== "open" && !manifest.admission.includes(publicKey)) {
    return problem("not-admitted", "This season admits listed keys only, and this key is not one.");
  }
  if (!isEntryOpen(intake)) return entryClosed(manifest, "new entries");
  // Seats are reserved for the house agents, so that a full season cannot exclude the control.
  const isFull = intake.guestCount + manifest.houseAgents.length >= ARENA_LIMITS.entries;
  // A season with `seating` counts its seats by `refuseSeat` instead.
  if (!isHouse && isFull && manifest.seating === undefined) {
    const detail = `A season holds ${ARENA_LIMITS.entries} entries. Enter the next one.`;
    return problem("season-full", detail);
  }
  return null;
}

export function refuseEntrant(
  entrant: Entrant,
  { session, sequence }: { session: string; sequence: number },
): Problem | null {
  if (sequence <= entrant.sequence) {
    const lowestSequence = entrant.sequence + 1;
    const detail = `This key has used sequence ${entrant.sequence}. The lowest acceptable is ${lowestSequence}.`;
    return problem("stale-sequence", detail, { lowestSequence });
  }
  if (intentsAfter(entrant, session) > ARENA_LIMITS.intentsPerSession) {
    const detail = `A key may send ${ARENA_LIMITS.intentsPerSession} intents a session. Its last one stands; send the next after the deadline.`;
    return problem("entry-full", detail);
  }
  return null;
}

/** An abstainer may not wait out most of a season and then take a single bet. */
export function refuseFirstAllocation(intake: IntakeState): Problem | null {
  return isEntryOpen(intake)
    ? null
    : entryClosed(intake.manifest, "an abstainer's first allocation");
}

/** How many intents a key will have sent for this session, with one more. */
export function intentsAfter(entrant: Entrant | undefined, session: string): number {
  return entrant?.session === session ? entrant.intentsInSession + 1 : 1;
}

function entryClosed(manifest: Manifest, what: string): Problem {
  const closedAt = isoTime(deadlineMs(lastEntrySession(manifest)));
  return problem(
    "entry-closed",
    `This season closed to ${what} at ${closedAt}. Enter the next one.`,
  );
}
