import { gt, inArray, type SQL, sql } from "drizzle-orm";
import { type Database, jsonList } from "../../db/database.ts";
import { agents } from "../../db/schema/census.ts";
import type { Address } from "../../protocol/address.ts";
import type { PageRequest } from "../../protocol/paging.ts";
import type { Search } from "../parse-search.ts";
import { pageAgents } from "./find-agents.ts";

/** Lowest id first. Ranking by relevance would mean reading every match. */
export function searchAgents(db: Database, search: Search, page: PageRequest) {
  return pageAgents(db, page, (after, count) => {
    switch (search.kind) {
      case "all":
        return gt(agents.ordinal, after);
      case "id":
        return sql`${agents.id} = ${search.agentId} and ${agents.ordinal} > ${after}`;
      case "address":
        return inArray(agents.ordinal, heldBy(search.address, after, count));
      case "name": {
        const numbered = jsonList(search.ordinals.filter((ordinal) => ordinal > after));
        const named = namedWith(search.words, after, count);
        return inArray(
          agents.ordinal,
          sql`(select * from ${named} union all select * from ${numbered})`,
        );
      }
    }
  });
}

/** SQLite merges the two index ranges, and stops at the limit. */
function heldBy(address: Address, after: number, count: number): SQL {
  return sql`(
    select ordinal from agents where wallet = ${address} and ordinal > ${after}
    union
    select ordinal from agents where owner = ${address} and ordinal > ${after}
    order by ordinal limit ${count}
  )`;
}

function namedWith(words: readonly string[], after: number, count: number): SQL {
  const prefixes = words.map((word) => `"${word}"*`).join(" ") || '""';
  // D1 binds numbers as floats, and FTS5 seeks only to an integer.
  return sql`(
    select rowid from agent_names
    where agent_names match ${prefixes} and rowid > cast(${after} as integer)
    order by rowid limit ${count}
  )`;
}
