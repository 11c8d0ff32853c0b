import { eq, getTableColumns, sql } from "drizzle-orm";
import type { Hex } from "../../core/hash.ts";
import { isoTime } from "../../core/time.ts";
import type { AgentLink } from "../../protocol/agents.ts";
import type { Database } from "../../storage/database.ts";
import { agentSummary } from "../../storage/public-columns.ts";
import { agentLinks, agents } from "../../storage/schema/census.ts";

type LinkRow = typeof agentLinks.$inferSelect;

const linkFields = Object.entries(getTableColumns(agentLinks)).map(
  ([key, column]) => `'${key}', ${column.name}`,
);

/** For a query of `agents`: the agent's links, oldest first, with no second trip to D1. */
export const linksColumn = sql
  .raw(`(
    select json_group_array(json_object(${linkFields.join(", ")}) order by linked_at)
    from agent_links where agent_id = agents.id
  )`)
  .mapWith((json: string) => (JSON.parse(json) as LinkRow[]).map(toLink));

/** The agent that an arena key is linked to now. */
export async function findLinkByKey(db: Database, publicKey: Hex) {
  const row = await db
    .select({ link: agentLinks, agent: agentSummary })
    .from(agentLinks)
    .innerJoin(agents, eq(agents.id, agentLinks.agentId))
    .where(eq(agentLinks.publicKey, publicKey))
    .get();
  return row && { link: toLink(row.link), agent: row.agent };
}

export async function findLinkTerms(db: Database, agentId: string) {
  const { chainId, wallet, linkNonce } = agents;
  return await db
    .select({ chainId, wallet, linkNonce, links: linksColumn })
    .from(agents)
    .where(eq(agents.id, agentId))
    .get();
}

/** Gives nothing if the key is taken, or if the nonce moved while the signatures were checked. */
export async function insertLink(db: Database, link: LinkRow, linkNonce: number) {
  const [row] = await db
    .insert(agentLinks)
    .select(sql`
      select ${link.publicKey}, id, wallet, ${link.linkedAt},
        ${link.message}, ${link.walletSignature}, ${link.keySignature}
      from agents where id = ${link.agentId} and link_nonce = ${linkNonce}
    `)
    .onConflictDoNothing()
    .returning();
  return row && toLink(row);
}

function toLink(row: LinkRow): AgentLink {
  return { ...row, linkedAt: isoTime(row.linkedAt) };
}
