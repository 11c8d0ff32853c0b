import { integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";

/** Append-only. A row is written once its block is final, since a reorg would change the UID. */
export const attestations = sqliteTable(
  "attestations",
  {
    kind: text("kind", { enum: ["report", "head"] }).notNull(),
    /** A report's hash, or a season's id. */
    subject: text("subject").notNull(),
    /** A head's position in its season's log. Zero for a report. */
    position: integer("position").notNull(),
    chainId: integer("chain_id").notNull(),
    uid: text("uid").$type<Hex>().notNull(),
    txHash: text("tx_hash").$type<Hex>().notNull(),
    attester: text("attester").$type<Address>().notNull(),
    schemaUid: text("schema_uid").$type<Hex>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.subject, table.position] })],
);
