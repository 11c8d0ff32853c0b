import * as z from "zod";
import { defined } from "../../../core/errors.ts";
import type { Hex } from "../../../core/hash.ts";
import { isoTime } from "../../../core/time.ts";
import { addDays, closeMs, lastDay } from "../../../protocol/arena/calendar.ts";
import type { Entry, LeaderboardItem } from "../../../protocol/arena/entry.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../../protocol/paging.ts";
import { countSchema } from "../../../protocol/scalars.ts";
import { listHoldings } from "../../ledger/book.ts";
import { dayPrices } from "../../ledger/prices.ts";
import { isHouseKey } from "../../rules/door.ts";
import { readFills, readMarks } from "../store/books.ts";
import { readClosesOn } from "../store/closes.ts";
import {
  accountOf,
  type EntryRow,
  findEntry,
  hasAllocatedBy,
  readEntries,
} from "../store/entries.ts";
import { newestIntentBy, type StandingIntent } from "../store/intents.ts";
import { hasEnded, type Progress, readProgress, type SeasonStore } from "../store/progress.ts";
import { findStanding, readStandings } from "../store/standings.ts";

/** By rank once closed. Until then in order of entry, since any other order would be a ranking. */
export function viewLeaderboard(store: SeasonStore, request: PageRequest): Page<LeaderboardItem> {
  const { sql } = store;
  const { limit, cursor } = request;
  const progress = readProgress(sql);
  // The order changes at the freeze, so a cursor names the order that it belongs to.
  const order = progress.result ? "rank" : "entry";
  const [, start = 0] = decodeCursor(z.tuple([z.literal(order), countSchema]), cursor) ?? [];
  const item = (entry: EntryRow) => summarise(store, progress, entry);

  if (progress.result) {
    return toPage(readStandings(sql, start, limit + 1), limit, {
      item: ({ standing }) => item(defined(findEntry(sql, standing.publicKey))),
      position: ({ place }) => [order, place + 1],
    });
  }
  const page = { enteredBy: progress.publishedThrough, afterId: start, limit: limit + 1 };
  return toPage(readEntries(sql, page), limit, { item, position: ({ id }) => [order, id] });
}

export function viewEntry(store: SeasonStore, publicKey: Hex): Entry | null {
  const { sql, manifest } = store;
  const entry = findEntry(sql, publicKey);
  if (entry === undefined) return null;

  const progress = readProgress(sql);
  const summary = summarise(store, progress, entry);
  const { book } = accountOf(store, entry);
  const markedOn = summary.marks.at(-1)?.date;
  const { session, intentHash } = entry;
  return {
    seasonId: manifest.id,
    ...summary,
    nextSequence: entry.sequence + 1,
    cashCents: book.cashCents,
    holdings: markedOn ? listHoldings(book, dayPrices(markedOn, readClosesOn(sql, markedOn))) : [],
    fills: readFills(sql, entry.id, progress.closedThrough),
    waiting: viewWaiting(store, progress, entry),
    sealed: session > progress.publishedThrough ? { session, intentHash } : null,
  };
}

function summarise(store: SeasonStore, progress: Progress, entry: EntryRow): LeaderboardItem {
  const { sql, manifest } = store;
  const { publicKey, firstSession } = entry;
  const published = newestIntentBy(sql, entry.id, progress.publishedThrough);
  const marks = readMarks(sql, entry.id, progress.closedThrough);
  const { activeCents, fallCents } = accountOf(store, entry).record;
  const standing = findStanding(sql, publicKey)?.standing;
  return {
    publicKey,
    name: published?.name ?? null,
    house: isHouseKey(manifest, publicKey),
    firstSession,
    abstaining: published !== undefined && !hasAllocatedBy(entry, progress.publishedThrough),
    valueCents: marks.at(-1)?.valueCents ?? manifest.capitalCents,
    activeCents,
    fallCents,
    rank: standing?.rank ?? null,
    points: standing?.points ?? null,
    scoreBps: standing?.scoreBps ?? null,
    percentile: standing?.percentile ?? null,
    fieldSize: progress.result?.fieldSize ?? null,
    weights: published?.weights ?? [],
    marks,
  };
}

function viewWaiting(store: SeasonStore, progress: Progress, entry: EntryRow): Entry["waiting"] {
  const published = newestIntentBy(store.sql, entry.id, progress.publishedThrough);
  if (!published?.weights.length || published.position === entry.filledPosition) return null;
  const { session, intentHash } = published;
  const expired = hasEnded(progress) || progress.markedThrough >= lastDay(store.manifest);
  const reason = expired
    ? "It expired: no close could fill it before the season's end."
    : whyWaiting(store, progress, published);
  return { session, intentHash, expired, reason };
}

function whyWaiting(
  { sql }: SeasonStore,
  { markedThrough }: Progress,
  { session }: StandingIntent,
) {
  if (markedThrough < session) {
    return `It waits for the close of ${isoTime(closeMs(session))}, which is read once its block is final.`;
  }
  const refused = readClosesOn(sql, markedThrough)
    .filter(({ status }) => status === "carried")
    .map(({ instrumentId, refusal }) => `${instrumentId}: ${refusal?.detail}`);
  const next = addDays(markedThrough, 1);
  return `Nothing fills at a carried close, and on ${markedThrough} one was refused. ${refused.join(" ")} The next try is the close of ${next}.`;
}
