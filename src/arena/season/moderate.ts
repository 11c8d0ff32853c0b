import type { Hex } from "../../core/hash.ts";
import { refuse } from "../../protocol/problem.ts";
import { isHouseKey } from "../rules/intake.ts";
import { saveBar } from "./store/access.ts";
import { findEntry, hideEntry } from "./store/entries.ts";
import { hideIntents } from "./store/intents.ts";
import { postToOutbox } from "./store/outbox.ts";
import type { SeasonStore } from "./store/progress.ts";
import { findStanding } from "./store/standings.ts";

// What the operator may do about one key. Neither touches the log, a book or a rank.

export interface HideRequest {
  publicKey: Hex;
  intentHash?: Hex;
  reason: string;
}

export interface BarRequest {
  publicKey: Hex;
  /** Null lifts the bar. */
  reason: string | null;
}

/** Stops serving one intent's text, or all that an entry has sent or sends. Gives how many. */
export function hideText({ sql }: SeasonStore, request: HideRequest): number {
  const { publicKey, intentHash, reason } = request;
  return sql.transaction(() => {
    const entryId = findEntry(sql, publicKey)?.id;
    const hidden = entryId && hideIntents(sql, { entryId, intentHash }, reason);
    if (!hidden) refuse("not-found", "That key has no such intent in this season.");
    if (intentHash === undefined) hideEntry(sql, entryId, reason);
    // D1 holds a copy of the entry's name beside its result.
    const placed = findStanding(sql, publicKey);
    if (placed) postToOutbox(sql, { kind: "results", fromPlace: placed.place, count: 1 });
    return hidden;
  });
}

export function barKey({ sql, manifest }: SeasonStore, { publicKey, reason }: BarRequest): void {
  if (isHouseKey(manifest, publicKey)) {
    refuse("conflict", "That key is a house agent's, and every season needs its house agents.");
  }
  saveBar(sql, publicKey, reason);
}
