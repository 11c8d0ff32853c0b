import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";
import { REGISTRIES } from "../../protocol/agent-id.ts";
import { type AgentService, REGISTRATION_STATES } from "../../protocol/agents.ts";
import type { ChainId } from "../../protocol/chains.ts";

/** Triggers keep `wallets`, `counters`, `agent_links` and the index of names in step with it. */
export const agents = sqliteTable(
  "agents",
  {
    /** Sorts agents from the lowest id up. Every index ends in it, so no list needs a sort. */
    ordinal: integer("ordinal").primaryKey(),
    id: text("id").notNull(),
    registry: text("registry", { enum: REGISTRIES }).notNull(),
    chainId: integer("chain_id").$type<ChainId>().notNull(),
    owner: text("owner").$type<Address>(),
    wallet: text("wallet").$type<Address>(),
    /** Shows whether `tokenURI` has changed, without keeping a file that may be huge. */
    uriHash: text("uri_hash").$type<Hex>(),
    fileState: text("file_state", { enum: REGISTRATION_STATES }).notNull().default("none"),
    fileUrl: text("file_url"),
    fileError: text("file_error"),
    fileFailures: integer("file_failures").notNull().default(0),
    /** When `fileUrl` is next fetched. Null for never. */
    fileDueAt: integer("file_due_at"),
    name: text("name"),
    /** More words to find the name by, such as the parts of `PhantomAgent`. */
    nameWords: text("name_words"),
    description: text("description"),
    services: text("services", { mode: "json" }).$type<AgentService[]>(),
    x402Support: integer("x402_support", { mode: "boolean" }),
    /** While it is set, none of the agent's own text is shown or searched. */
    hiddenTextHash: text("hidden_text_hash").$type<Hex>(),
    /** Steps up with each link and each change of wallet, so that no signature serves twice. */
    linkNonce: integer("link_nonce").notNull().default(0),
  },
  (table) => [
    uniqueIndex("agents_id").on(table.id),
    index("agents_wallet").on(table.wallet),
    index("agents_owner").on(table.owner),
    index("agents_file_due").on(table.fileDueAt).where(sql`file_due_at is not null`),
  ],
);

/** Live links only: a change of the agent's wallet deletes its links. */
export const agentLinks = sqliteTable(
  "agent_links",
  {
    publicKey: text("public_key").$type<Hex>().primaryKey(),
    agentId: text("agent_id").notNull(),
    wallet: text("wallet").$type<Address>().notNull(),
    linkedAt: integer("linked_at").notNull(),
    message: text("message").notNull(),
    walletSignature: text("wallet_signature").$type<Hex>().notNull(),
    keySignature: text("key_signature").$type<Hex>().notNull(),
  },
  (table) => [index("agent_links_agent").on(table.agentId, table.linkedAt)],
);

/** How far each of the Census's readers has come. */
export const censusCursors = sqliteTable("census_cursors", {
  name: text("name").primaryKey(),
  /** The next token id or block to read. */
  position: integer("position").notNull(),
  /** The finalized block of the last read. An endpoint that is behind it is not believed. */
  blockNumber: integer("block_number").notNull(),
});
