import { defined } from "../../../core/errors.ts";
import { type BundlePart, bundleFormatOf, type PartOf } from "../../../protocol/arena/bundle.ts";
import type { LogRecord } from "../../../protocol/arena/log.ts";
import { readFills, readMarks } from "../store/books.ts";
import { readCloses, readClosesOn } from "../store/closes.ts";
import { readEntries } from "../store/entries.ts";
import { readVisibleIntents } from "../store/intents.ts";
import { readHead, readLog } from "../store/log.ts";
import { readProgress, type SeasonStore } from "../store/progress.ts";
import { readStandings } from "../store/standings.ts";

/** The moment that a bundle describes. The season may move on while the bundle streams. */
export interface BundlePin {
  position: number;
  publishedThrough: string;
  markedThrough: string;
  isRanked: boolean;
}

export const BUNDLE_SECTIONS = ["records", "entries", "standings"] as const;
export type BundleSection = (typeof BUNDLE_SECTIONS)[number];

export interface BundleChunk {
  /** Each is one part's JSON. */
  lines: string[];
  /** Where the section goes on, or null at its end. */
  next: number | null;
}

/** Small beside an isolate's memory, and large enough that a full season takes few requests. */
const CHUNK_CHARACTERS = 2_000_000;
const ROWS_PER_READ = 100;

export function pinBundle({ sql, manifest }: SeasonStore) {
  const { publishedThrough, markedThrough, historyThrough, result } = readProgress(sql);
  const head = readHead(sql);
  const history = readCloses(sql, { to: historyThrough });
  const opening: PartOf<"season"> = {
    part: "season",
    format: bundleFormatOf(manifest),
    manifest,
    history,
    markedThrough,
  };
  const pin: BundlePin = {
    position: head.position,
    publishedThrough,
    markedThrough,
    isRanked: result !== null,
  };
  return { opening, pin, head };
}

export function readBundleChunk(
  store: SeasonStore,
  pin: BundlePin,
  section: BundleSection,
  from: number,
): BundleChunk {
  const lines: string[] = [];
  let characters = 0;
  for (const { part, next } of SECTION_READERS[section](store, pin, from)) {
    const line = JSON.stringify(part);
    lines.push(line);
    characters += line.length;
    if (characters >= CHUNK_CHARACTERS) return { lines, next };
  }
  return { lines, next: null };
}

type Parts = Generator<{ part: BundlePart; next: number }>;

const SECTION_READERS = {
  *records(store: SeasonStore, pin: BundlePin, from: number): Parts {
    for (let start = from; start <= pin.position; start += ROWS_PER_READ) {
      const count = Math.min(ROWS_PER_READ, pin.position + 1 - start);
      for (const record of readLog(store.sql, start, count)) {
        yield { part: recordPart(store, pin, record), next: record.position + 1 };
      }
    }
  },

  *entries(
    { sql }: SeasonStore,
    { publishedThrough, markedThrough }: BundlePin,
    from: number,
  ): Parts {
    for (let afterId: number | undefined = from; afterId !== undefined; ) {
      const entries = readEntries(sql, {
        enteredBy: publishedThrough,
        afterId,
        limit: ROWS_PER_READ,
      });
      for (const { id, publicKey } of entries) {
        const marks = readMarks(sql, id, markedThrough);
        const fills = readFills(sql, id, markedThrough);
        yield { part: { part: "entry", publicKey, marks, fills }, next: id };
      }
      afterId = entries.at(-1)?.id;
    }
  },

  *standings({ sql }: SeasonStore, { isRanked }: BundlePin, from: number): Parts {
    for (const { place, standing } of isRanked ? readStandings(sql, from, -1) : []) {
      yield { part: { part: "standing", standing }, next: place + 1 };
    }
  },
};

function recordPart({ sql }: SeasonStore, pin: BundlePin, record: LogRecord): PartOf<"record"> {
  const { event, position } = record;
  const part = { part: "record", record } as const;
  if (event.kind === "close") return { ...part, closes: readClosesOn(sql, event.date) };
  if (event.kind !== "intent") return part;

  const [intent] = readVisibleIntents(sql, pin.publishedThrough, {
    fromPosition: position,
    limit: 1,
  });
  if (intent?.status !== "published") return part;
  const { body, signature, weights } = intent;
  return {
    ...part,
    intent: { body, signature: defined(signature), weights: JSON.parse(defined(weights)) },
  };
}
