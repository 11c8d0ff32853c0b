import { defined } from "../../../core/errors.ts";
import { type Hex, hashJson } from "../../../core/hash.ts";
import type { Manifest } from "../../../protocol/arena/manifest.ts";
import type { Season } from "../../../protocol/arena/season.ts";
import type { SeatCounts } from "../../rules/seating.ts";
import { hasSchema, migrate } from "./schema.ts";
import { queryJson, type Sql } from "./sql.ts";

/** A season's storage, with the part of it that never changes. */
export interface SeasonStore {
  sql: Sql;
  manifest: Manifest;
  manifestHash: Hex;
}

/** How far the season has come. It is read afresh for every decision, and never cached. */
export interface Progress {
  /** Both start as the day before the first. */
  publishedThrough: string;
  markedThrough: string;
  /** While a close is being marked, the last entry that has its mark. */
  markedEntryId: number;
  historyThrough: string;
  closedThrough: string;
  suspended: string[];
  guestCount: number;
  /** Counted only in a season whose manifest has `seating`. */
  seats?: SeatCounts;
  sealedCount: number;
  seedBlockHash: Hex | null;
  result: Season["result"];
  voided: Season["voided"];
  /** Of the last head. It is kept, so that an ended season outlives the arena's key. */
  endSignature: Hex | null;
  nextSeasonId: string | null;
  /** When to try to announce the next season. Null when there is nothing more to try. */
  renewAtMs: number | null;
  /** Why the last try at that failed. The next may be a day away, and health must say so meanwhile. */
  renewTrouble: string | null;
  /** What failed in the last advance, for health. */
  trouble: string | null;
}

/** Null if no season has been created here. Asking writes nothing. */
export function openStore(sql: Sql): SeasonStore | null {
  if (!hasSchema(sql)) return null;
  sql.transaction(() => migrate(sql));
  const manifest = defined(queryJson<Manifest>(sql, "select json from manifest")[0]);
  return { sql, manifest, manifestHash: hashJson(manifest) };
}

export function createStore(sql: Sql, manifest: Manifest, progress: Progress): SeasonStore {
  migrate(sql);
  sql.query("insert into manifest values (1, ?)", JSON.stringify(manifest));
  sql.query("insert into progress values (1, ?)", JSON.stringify(progress));
  return { sql, manifest, manifestHash: hashJson(manifest) };
}

export function readProgress(sql: Sql): Progress {
  return defined(queryJson<Progress>(sql, "select json from progress")[0]);
}

export function updateProgress(sql: Sql, changes: Partial<Progress>): void {
  sql.query("update progress set json = ?", JSON.stringify({ ...readProgress(sql), ...changes }));
}

export function hasEnded({ result, voided }: Pick<Progress, "result" | "voided">): boolean {
  return result !== null || voided !== null;
}
