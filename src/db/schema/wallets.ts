import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";
import type { ChainId } from "../../protocol/chains.ts";

export const WALLET_STATES = ["pending", "graded", "not-rated", "contract", "unreadable"] as const;

/** Every (chain, wallet) that the Census found or a person asked for. Rows are never deleted. */
export const wallets = sqliteTable(
  "wallets",
  {
    id: integer("id").primaryKey(),
    chainId: integer("chain_id").$type<ChainId>().notNull(),
    address: text("address").$type<Address>().notNull(),
    /** Kept by the triggers on `agents`. */
    agentCount: integer("agent_count").notNull().default(0),
    state: text("state", { enum: WALLET_STATES }).notNull().default("pending"),
    /** The current report. */
    reportId: integer("report_id"),
  },
  (table) => [uniqueIndex("wallets_address").on(table.address, table.chainId)],
);

/** Append-only. A wallet's newest row is its current report. */
export const reports = sqliteTable(
  "reports",
  {
    id: integer("id").primaryKey(),
    walletId: integer("wallet_id").notNull(),
    hash: text("hash").$type<Hex>().notNull(),
    generatedAt: integer("generated_at").notNull(),
    score: integer("score"),
    /** The canonical JSON that `hash` covers. */
    body: text("body").notNull(),
  },
  (table) => [index("reports_hash").on(table.hash), index("reports_wallet").on(table.walletId)],
);
