import * as z from "zod";
import { defined } from "../../../core/errors.ts";
import { HIDDEN_TEXT, type ListedIntent } from "../../../protocol/arena/entry.ts";
import type { Thesis, Weight } from "../../../protocol/arena/intent.ts";
import type { LogRecord } from "../../../protocol/arena/log.ts";
import type { listClosesRoute, listIntentsRoute } from "../../../protocol/arena/routes.ts";
import type { Close } from "../../../protocol/arena/universe.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../../protocol/paging.ts";
import { refuse } from "../../../protocol/problem.ts";
import type { RouteInput } from "../../../protocol/route.ts";
import { countSchema, dateSchema } from "../../../protocol/scalars.ts";
import { readCloses } from "../store/closes.ts";
import { readVisibleIntents, type VisibleIntent } from "../store/intents.ts";
import { readLog } from "../store/log.ts";
import { readProgress, type SeasonStore } from "../store/progress.ts";

export type CloseQuery = RouteInput<typeof listClosesRoute>["query"];
export type IntentQuery = RouteInput<typeof listIntentsRoute>["query"];

export function listCloses({ sql, manifest }: SeasonStore, query: CloseQuery): Page<Close> {
  const { limit, cursor, carried, instrumentId } = query;
  const ids = manifest.universe.map((instrument) => instrument.instrumentId);
  if (instrumentId !== undefined && !ids.includes(instrumentId)) {
    refuse("not-found", `That instrument is not in this season's universe: ${ids.join(", ")}.`);
  }
  const closes = readCloses(sql, {
    ...query,
    carried: carried && carried === "true",
    after: decodeCursor(z.tuple([dateSchema, countSchema]), cursor),
    limit: limit + 1,
  });
  return toPage(closes, limit, {
    item: (close) => close,
    position: (close) => [close.date, ids.indexOf(close.instrumentId)],
  });
}

export function listLog({ sql }: SeasonStore, { limit, cursor }: PageRequest): Page<LogRecord> {
  const records = readLog(sql, decodeCursor(countSchema, cursor) ?? 0, limit + 1);
  return toPage(records, limit, {
    item: (record) => record,
    position: (last) => last.position + 1,
  });
}

export function listIntents({ sql }: SeasonStore, query: IntentQuery): Page<ListedIntent> {
  const { limit, cursor, order } = query;
  const filter = { ...query, fromPosition: decodeCursor(countSchema, cursor), limit: limit + 1 };
  const intents = readVisibleIntents(sql, readProgress(sql).publishedThrough, filter);
  const step = order === "newest" ? -1 : 1;
  return toPage(intents, limit, { item: viewIntent, position: (last) => last.position + step });
}

function viewIntent(intent: VisibleIntent): ListedIntent {
  const { status, hiddenReason, signature, weights, body, ...envelope } = intent;
  if (status !== "published") return { status, ...envelope };
  const { name, allocations, declined, blindSpots } =
    body === null ? hiddenThesis(JSON.parse(defined(weights))) : thesisIn(body);
  const text = { name, allocations, declined, blindSpots };
  return { status, ...envelope, ...text, body, signature: defined(signature), hiddenReason };
}

/** Only bodies that parsed were stored, but one may begin with a BOM. */
function thesisIn(body: string): Thesis & { name: string } {
  return JSON.parse(body.trimStart());
}

function hiddenThesis(weights: Weight[]): Thesis & { name: string } {
  const allocations = weights.map((weight) => ({ ...weight, thesis: HIDDEN_TEXT }));
  return { name: HIDDEN_TEXT, allocations, declined: HIDDEN_TEXT, blindSpots: HIDDEN_TEXT };
}
