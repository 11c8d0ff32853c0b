import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import type { RateClass } from "../../protocol/limits.ts";

/** Keys that the operator has issued. A revoked one stays, so that its holder can be told so. */
export const apiKeys = sqliteTable("api_keys", {
  id: integer("id").primaryKey(),
  /** sha256 of the key, which is never stored. */
  hash: text("hash").$type<Hex>().notNull().unique(),
  name: text("name").notNull(),
  requestsPerMinute: integer("requests_per_minute").notNull(),
  intentsPerMinute: integer("intents_per_minute").notNull(),
  openJobs: integer("open_jobs").notNull(),
  createdAt: integer("created_at").notNull(),
  revokedAt: integer("revoked_at"),
});

/** Each key's count in its latest minute. The platform's rate limiters cannot vary by key. */
export const apiKeyUsage = sqliteTable(
  "api_key_usage",
  {
    keyId: integer("key_id").notNull(),
    rateClass: text("rate_class").$type<RateClass>().notNull(),
    /** Minutes since the epoch. */
    minute: integer("minute").notNull(),
    used: integer("used").notNull(),
  },
  (table) => [primaryKey({ columns: [table.keyId, table.rateClass] })],
);
