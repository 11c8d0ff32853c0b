import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Address } from "../../protocol/address.ts";
import type { ChainId } from "../../protocol/chains.ts";
import { JOB_KINDS, JOB_STATES, type Progress } from "../../protocol/jobs.ts";

/** Totals kept by triggers, so that no request counts rows. */
export const counters = sqliteTable("counters", {
  name: text("name").primaryKey(),
  value: integer("value").notNull(),
});

/** The record of what is owed. A queue message only points at a row here. */
export const jobs = sqliteTable(
  "jobs",
  {
    id: text("id").primaryKey(),
    kind: text("kind", { enum: JOB_KINDS }).notNull(),
    chainId: integer("chain_id").$type<ChainId>().notNull(),
    address: text("address").$type<Address>().notNull(),
    lane: text("lane", { enum: ["people", "backlog"] }).notNull(),
    /** A hash that stands for the person who asked. */
    client: text("client"),
    state: text("state", { enum: JOB_STATES }).notNull(),
    attempts: integer("attempts").notNull().default(0),
    /** No consumer may claim the job before this: its back-off, or its holder's lease. */
    notBefore: integer("not_before").notNull(),
    /** When cron sends another message, in case the last was lost. Null once the job has ended. */
    nudgeAt: integer("nudge_at"),
    leaseId: text("lease_id"),
    checkpoint: text("checkpoint", { mode: "json" }),
    progress: text("progress", { mode: "json" }).$type<Progress>(),
    error: text("error"),
    createdAt: integer("created_at").notNull(),
    updatedAt: integer("updated_at").notNull(),
  },
  (table) => [
    uniqueIndex("jobs_open_subject")
      .on(table.kind, table.chainId, table.address)
      .where(sql`nudge_at is not null`),
    index("jobs_overdue").on(table.nudgeAt).where(sql`nudge_at is not null`),
    index("jobs_oldest").on(table.createdAt).where(sql`nudge_at is not null`),
    index("jobs_by_client")
      .on(table.client)
      .where(sql`nudge_at is not null and client is not null`),
    index("jobs_ended").on(table.state, table.updatedAt).where(sql`nudge_at is null`),
  ],
);

/** One row for each cron task: its lease, and how its last run went. */
export const tasks = sqliteTable("tasks", {
  name: text("name").primaryKey(),
  startedAt: integer("started_at").notNull(),
  /** No run may start before this: the running one's lease, then the pause between runs. */
  notBefore: integer("not_before").notNull(),
  succeededAt: integer("succeeded_at"),
  error: text("error"),
});

/** What the operator has switched on, by name. */
export const switches = sqliteTable("switches", {
  name: text("name").primaryKey(),
  isOn: integer("is_on", { mode: "boolean" }).notNull(),
});
