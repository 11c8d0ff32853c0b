import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import type { Database } from "../../db/database.ts";
import { agents } from "../../db/schema/census.ts";
import type { Address } from "../../protocol/address.ts";
import type { AgentSummary } from "../../protocol/agents.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../protocol/paging.ts";

/** What anyone may see of an agent. Every read goes through it, so hidden text stays hidden. */
export const summaryColumns = {
  agentId: agents.id,
  registry: agents.registry,
  chainId: agents.chainId,
  wallet: agents.wallet,
  name: sql<string | null>`iif(${agents.hiddenTextHash} is null, ${agents.name}, null)`,
  description: sql<
    string | null
  >`iif(${agents.hiddenTextHash} is null, ${agents.description}, null)`,
};

export async function findAgent(db: Database, agentId: string): Promise<AgentSummary | undefined> {
  return await db.select(summaryColumns).from(agents).where(eq(agents.id, agentId)).get();
}

/** Lowest id first. */
export function listAgentsOnWallet(db: Database, wallet: Address, page: PageRequest) {
  return pageAgents(db, page, (after) => and(eq(agents.wallet, wallet), gt(agents.ordinal, after)));
}

/** Each wallet's agent with the lowest id. Wallets without an agent are left out. */
export async function findRepresentatives(
  db: Database,
  wallets: readonly Address[],
): Promise<Map<Address, AgentSummary>> {
  // Packed into one value, since joining back to the table would read a third row for each wallet.
  const fields = Object.entries(summaryColumns).map(([key, column]) => sql`${key}, ${column}`);
  const rows = await db.all<{ wallet: Address; agent: string | null }>(sql`
    select value as wallet, (
      select json_object(${sql.join(fields, sql`, `)})
      from agents where wallet = value order by ordinal limit 1
    ) as agent
    from json_each(${JSON.stringify(wallets)})
  `);
  return new Map(rows.flatMap(({ wallet, agent }) => (agent ? [[wallet, JSON.parse(agent)]] : [])));
}

/** `where` picks agents past an ordinal, and must need no more than `count` rows of an index. */
export async function pageAgents(
  db: Database,
  { limit, cursor }: PageRequest,
  where: (after: number, count: number) => SQL | undefined,
): Promise<Page<AgentSummary>> {
  const after = decodeCursor(z.int(), cursor) ?? -1;
  const rows = await db
    .select({ ordinal: agents.ordinal, agent: summaryColumns })
    .from(agents)
    .where(where(after, limit + 1))
    .orderBy(agents.ordinal)
    .limit(limit + 1);
  return toPage(rows, limit, { item: (row) => row.agent, position: (row) => row.ordinal });
}
