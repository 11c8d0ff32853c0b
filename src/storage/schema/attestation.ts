import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";

/** Append-only. A row is written once its block is final, since a reorg would change the UID. */
export const attestations = sqliteTable(
  "attestations",
  {
    kind: text("kind", { enum: ["report", "head", "root", "revocation"] }).notNull(),
    /** A report's hash, a root, or a season's id. A revocation has that of its report. */
    subject: text("subject").notNull(),
    /** A head's position in its season's log. Zero for the other kinds. */
    position: integer("position").notNull(),
    chainId: integer("chain_id").notNull(),
    uid: text("uid").$type<Hex>().notNull(),
    /** Zero for a revocation that was found already made. */
    txHash: text("tx_hash").$type<Hex>().notNull(),
    attester: text("attester").$type<Address>().notNull(),
    schemaUid: text("schema_uid").$type<Hex>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.kind, table.subject, table.position] })],
);

/** Append-only. Each root covers the scored reports whose ids follow those of the root before. */
export const reportRoots = sqliteTable("report_roots", {
  id: integer("id").primaryKey(),
  root: text("root").$type<Hex>().notNull(),
  reportCount: integer("report_count").notNull(),
  lastReportId: integer("last_report_id").notNull(),
  createdAt: integer("created_at").notNull(),
});

/** Each report's Merkle proof, stored so that an envelope need not build the tree. */
export const reportProofs = sqliteTable("report_proofs", {
  reportId: integer("report_id").primaryKey(),
  root: text("root").$type<Hex>().notNull(),
  proof: text("proof", { mode: "json" }).$type<Hex[]>().notNull(),
});

/** A queue of wallets that people asked for, whose report may be owed. Triggers fill it. */
export const attestationRequests = sqliteTable("attestation_requests", {
  id: integer("id").primaryKey(),
  walletId: integer("wallet_id").notNull().unique(),
});

/** The reports whose attestations are not revoked. Triggers keep it. */
export const attestedReports = sqliteTable(
  "attested_reports",
  {
    reportId: integer("report_id").primaryKey(),
    walletId: integer("wallet_id").notNull(),
    /** Set when the wallet gets another report, and cleared if that one is no worse. */
    needsCheck: integer("needs_check", { mode: "boolean" }).notNull(),
  },
  (table) => [
    index("attested_reports_wallet").on(table.walletId),
    index("attested_reports_to_check").on(table.reportId).where(sql`needs_check`),
  ],
);
