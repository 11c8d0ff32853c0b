import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import { HEAD_KINDS } from "../../protocol/arena/log.ts";
import type { Season } from "../../protocol/arena/season.ts";

// These tables are copies. Each season's Durable Object is the record, and sends them here.

export const seasons = sqliteTable(
  "seasons",
  {
    id: text("id").primaryKey(),
    firstDay: text("first_day").notNull(),
    status: text("status").$type<Season["status"]>().notNull(),
    /** When the object next has work. Null once it never will. */
    dueAt: integer("due_at"),
    /** Why its last try at that work failed. */
    trouble: text("trouble"),
    summary: text("summary", { mode: "json" }).$type<Season>().notNull(),
  },
  (table) => [
    index("seasons_newest").on(table.firstDay, table.id),
    index("seasons_by_status").on(table.status, table.firstDay, table.id),
    index("seasons_due").on(table.dueAt).where(sql`due_at is not null`),
  ],
);

/** Append-only: the log's head at each deadline and at the season's end, to be attested. */
export const seasonHeads = sqliteTable(
  "season_heads",
  {
    id: integer("id").primaryKey(),
    seasonId: text("season_id").notNull(),
    manifestHash: text("manifest_hash").$type<Hex>().notNull(),
    kind: text("kind", { enum: HEAD_KINDS }).notNull(),
    session: text("session").notNull(),
    position: integer("position").notNull(),
    head: text("head").$type<Hex>().notNull(),
    createdAt: integer("created_at").notNull(),
  },
  (table) => [uniqueIndex("season_heads_position").on(table.seasonId, table.position)],
);

/** Each entry's frozen result. */
export const seasonResults = sqliteTable(
  "season_results",
  {
    publicKey: text("public_key").$type<Hex>().notNull(),
    seasonId: text("season_id").notNull(),
    name: text("name").notNull(),
    isHouse: integer("is_house", { mode: "boolean" }).notNull(),
    fromDate: text("from_date").notNull(),
    toDate: text("to_date").notNull(),
    fieldSize: integer("field_size").notNull(),
    rank: integer("rank"),
    scoreBps: integer("score_bps").notNull(),
    percentile: integer("percentile"),
    controlScoreBps: integer("control_score_bps"),
  },
  (table) => [primaryKey({ columns: [table.publicKey, table.toDate, table.seasonId] })],
);
