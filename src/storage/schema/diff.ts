import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Address } from "../../protocol/address.ts";

/** One for each address, for good: triggers refuse to update, delete or replace a row. */
export const diffBaselines = sqliteTable("diff_baselines", {
  address: text("address").$type<Address>().primaryKey(),
  /** The job that stored it. */
  jobId: text("job_id").notNull(),
  snapshot: text("snapshot", { mode: "json" }).notNull(),
});

/** Each address's last check. */
export const diffChecks = sqliteTable("diff_checks", {
  address: text("address").$type<Address>().primaryKey(),
  checkedAt: integer("checked_at").notNull(),
  outcome: text("outcome", { enum: ["read", "unavailable", "failed", "needs-index"] }).notNull(),
  /** This and the snapshot are those of the last check whose outcome was `read`. */
  jobId: text("job_id"),
  snapshot: text("snapshot", { mode: "json" }),
  /** When that check ended, once a later one has had another outcome. */
  readAt: integer("read_at"),
});

/** Which recipients have code, as far as a running check has learned. Deleted when it ends. */
export const diffCodeReads = sqliteTable("diff_code_reads", {
  address: text("address").$type<Address>().primaryKey(),
  jobId: text("job_id").notNull(),
  hasCode: text("has_code", { mode: "json" }).$type<[Address, boolean][]>().notNull(),
});
