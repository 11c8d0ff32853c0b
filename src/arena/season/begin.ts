import { defined } from "../../core/errors.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import type { Close } from "../../protocol/arena/universe.ts";
import { addDays, deadlineMs, lastEntrySession } from "../rules/calendar.ts";
import { type Bar, saveBar } from "./store/access.ts";
import { insertCloses } from "./store/closes.ts";
import { appendToLog } from "./store/log.ts";
import { createStore, type SeasonStore } from "./store/progress.ts";
import type { Sql } from "./store/sql.ts";

export interface NewSeason {
  manifest: Manifest;
  /** The closes that admission measured: by date, then in the universe's order. */
  history: Close[];
  /** Those of the season that it follows. */
  bars?: Bar[];
}

export function beginSeason(
  sql: Sql,
  { manifest, history, bars = [] }: NewSeason,
  nowMs: number,
): SeasonStore {
  const dayBefore = addDays(manifest.firstDay, -1);
  const historyThrough = defined(history.at(-1), "a history of closes").date;
  const store = createStore(sql, manifest, {
    publishedThrough: dayBefore,
    markedThrough: dayBefore,
    markedEntryId: 0,
    historyThrough,
    closedThrough: historyThrough,
    suspended: [],
    guestCount: 0,
    seats: manifest.seating && { abstainer: 0, newcomer: 0, established: 0 },
    sealedCount: 0,
    seedBlockHash: null,
    result: null,
    voided: null,
    endSignature: null,
    nextSeasonId: null,
    trouble: null,
    renewTrouble: null,
    renewAtMs: manifest.autoRenew ? deadlineMs(lastEntrySession(manifest)) : null,
  });
  insertCloses(store, history);
  for (const { publicKey, reason } of bars) saveBar(sql, publicKey, reason);
  appendToLog(sql, nowMs, { kind: "manifest", manifestHash: store.manifestHash });
  return store;
}
