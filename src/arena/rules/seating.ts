import { counted } from "../../core/text.ts";
import { ARENA_LIMITS } from "../../protocol/arena/limits.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import { type Problem, problem } from "../../protocol/problem.ts";

// Who gets a seat in a season whose manifest has `seating`. House agents always have one.

/** An established key had a career or a Census link when it entered. */
export type SeatKind = "abstainer" | "newcomer" | "established";

export type SeatCounts = Record<SeatKind, number>;

export function seatKind(key: { allocates: boolean; isEstablished: boolean }): SeatKind {
  if (!key.allocates) return "abstainer";
  return key.isEstablished ? "established" : "newcomer";
}

/** The seats for keys that allocate, other than the house's. */
export function guestSeats({ houseAgents }: Manifest): number {
  return ARENA_LIMITS.entries - houseAgents.length;
}

/** Why a key cannot take a seat of this kind, whether it is entering or changing its kind. */
export function refuseSeat(manifest: Manifest, taken: SeatCounts, kind: SeatKind): Problem | null {
  if (manifest.seating === undefined) return null;
  if (kind === "abstainer") {
    if (taken.abstainer < ARENA_LIMITS.abstainers) return null;
    const detail = `This season has its ${counted(ARENA_LIMITS.abstainers, "abstainer")}. Send an intent that allocates, or enter the next one.`;
    return problem("season-full", detail);
  }
  const seats = guestSeats(manifest);
  if (taken.newcomer + taken.established >= seats) {
    const detail = `A season holds ${counted(ARENA_LIMITS.entries, "entry", "entries")}. Enter the next one.`;
    return problem("season-full", detail);
  }
  // The operator chose every key of a listed season, so no seats need reserving.
  if (kind === "established" || manifest.admission !== "open") return null;
  if (taken.newcomer < seats - manifest.seating.reservedSeats) return null;
  return problem(
    "season-full",
    "The seats that are left are kept for keys with a career or a Census link. Link this key to an agent before it enters, or enter the next season.",
  );
}

/** `enteredCount` is how many keys like this one have entered from its client. */
export function refuseClient(manifest: Manifest, enteredCount: number): Problem | null {
  const { seating, admission } = manifest;
  if (seating === undefined || admission !== "open") return null;
  if (enteredCount < seating.keysPerClient) return null;
  return problem(
    "not-admitted",
    `This season takes ${counted(seating.keysPerClient, "new key")} from one IPv4 address or IPv6 /48, and as many again with a career or a Census link. Yours has entered that many. Keys that are in can still send intents.`,
  );
}
