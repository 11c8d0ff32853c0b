import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Address } from "../../protocol/address.ts";
import type { ChainId } from "../../protocol/chains.ts";

/** What is known of each wallet's transactions. Any wallet's rows may be deleted at any time. */
export const historyCache = sqliteTable(
  "history_cache",
  {
    chainId: integer("chain_id").$type<ChainId>().notNull(),
    address: text("address").$type<Address>().notNull(),
    /** Rises with each save, so that of two saves at once, one fails and starts again. */
    revision: integer("revision").notNull(),
    /** An entry too large for one row goes on in the next. */
    part: integer("part").notNull(),
    version: integer("version").notNull(),
    usedAt: integer("used_at").notNull(),
    /** The length of `data`. Triggers add it up in the counter `history_cache_bytes`. */
    bytes: integer("bytes").notNull(),
    /** JSON, gzipped, in base64. */
    data: text("data").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.chainId, table.address, table.revision, table.part] }),
    index("history_cache_used").on(table.usedAt),
  ],
);
