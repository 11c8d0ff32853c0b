import type { Hex } from "../../core/hash.ts";
import { refuse } from "../../protocol/problem.ts";
import { publishDue } from "./publish.ts";
import { findEntry } from "./store/entries.ts";
import { hideIntents } from "./store/intents.ts";
import { postToOutbox } from "./store/outbox.ts";
import type { SeasonStore } from "./store/progress.ts";
import { findStanding } from "./store/standings.ts";

export interface HideRequest {
  publicKey: Hex;
  intentHash?: Hex;
  reason: string;
}

/** Stops serving an entry's published text. The log is untouched. Gives how many intents. */
export function hideText(store: SeasonStore, request: HideRequest, nowMs: number): number {
  const { sql } = store;
  const { publicKey, intentHash, reason } = request;
  const { publishedThrough } = publishDue(store, nowMs);
  return sql.transaction(() => {
    const entryId = findEntry(sql, publicKey)?.id;
    const hidden = entryId && hideIntents(sql, { entryId, publishedThrough, intentHash }, reason);
    if (!hidden) refuse("not-found", "That key has published no such intent in this season.");
    // D1 holds a copy of the entry's name beside its result.
    const placed = findStanding(sql, publicKey);
    if (placed) postToOutbox(sql, { kind: "results", fromPlace: placed.place, count: 1 });
    return hidden;
  });
}
