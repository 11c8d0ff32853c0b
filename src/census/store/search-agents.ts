import { and, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import type { Address } from "../../protocol/address.ts";
import type { AgentSummary } from "../../protocol/agents.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../protocol/paging.ts";
import { type Database, jsonList, prepared } from "../../storage/database.ts";
import { agentSummary } from "../../storage/public-columns.ts";
import { agents } from "../../storage/schema/census.ts";
import type { Search } from "../search-terms.ts";

const { placeholder } = sql;
const [after, count] = [placeholder("after"), placeholder("count")];
const isLater = gt(agents.ordinal, after);

/** SQLite merges the two index ranges, and stops at the limit. */
const held = sql`(
  select ordinal from agents where wallet = ${placeholder("address")} and ordinal > ${after}
  union
  select ordinal from agents where owner = ${placeholder("address")} and ordinal > ${after}
  order by ordinal limit ${count}
)`;

/** D1 binds numbers as floats, and FTS5 seeks only to an integer. */
const namedOrNumbered = sql`(
  select * from (
    select rowid from agent_names
    where agent_names match ${placeholder("prefixes")} and rowid > cast(${after} as integer)
    order by rowid limit ${count}
  )
  union all
  select * from ${jsonList(placeholder("ordinals"))}
)`;

/** Each picks agents past an ordinal, and needs no more than `count` rows of an index. */
const FILTERS = {
  all: isLater,
  id: and(eq(agents.id, placeholder("agentId")), isLater),
  wallet: and(eq(agents.wallet, placeholder("wallet")), isLater),
  owner: and(eq(agents.owner, placeholder("owner")), isLater),
  address: inArray(agents.ordinal, held),
  name: inArray(agents.ordinal, namedOrNumbered),
} satisfies Record<string, SQL | undefined>;

const selectAgents = prepared((db, filter: keyof typeof FILTERS) =>
  db
    .select({ ordinal: agents.ordinal, agent: agentSummary })
    .from(agents)
    .where(FILTERS[filter])
    .orderBy(agents.ordinal)
    .limit(count),
);

/** Lowest id first. Ranking by relevance would mean reading every match. */
export async function searchAgents(
  db: Database,
  search: Search | { kind: "wallet"; wallet: Address } | { kind: "owner"; owner: Address },
  { limit, cursor }: PageRequest,
): Promise<Page<AgentSummary>> {
  const position = decodeCursor(z.int(), cursor) ?? -1;
  const values = search.kind === "name" ? nameValues(search, position) : search;
  const rows = await selectAgents(db, search.kind).all({
    ...values,
    after: position,
    count: limit + 1,
  });
  return toPage(rows, limit, { item: (row) => row.agent, position: (row) => row.ordinal });
}

function nameValues({ words, ordinals }: Search & { kind: "name" }, position: number) {
  return {
    prefixes: words.map((word) => `"${word}"*`).join(" ") || '""',
    ordinals: JSON.stringify(ordinals.filter((ordinal) => ordinal > position)),
  };
}
