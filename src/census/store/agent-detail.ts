import { and, eq, isNull, sql } from "drizzle-orm";
import { hashJson } from "../../core/hash.ts";
import type { Agent } from "../../protocol/agents.ts";
import { type Database, prepared } from "../../storage/database.ts";
import { agentSummary } from "../../storage/public-columns.ts";
import { agents } from "../../storage/schema/census.ts";
import { wallets } from "../../storage/schema/wallets.ts";
import { linksColumn } from "./links.ts";

const selectDetail = prepared((db) => {
  const { owner, hiddenTextHash, fileState, fileError, fileUrl, services, x402Support } = agents;
  return db
    .select({
      summary: agentSummary,
      owner,
      hiddenTextHash,
      agentCount: wallets.agentCount,
      file: { state: fileState, error: fileError, url: fileUrl, services, x402Support },
      links: linksColumn,
    })
    .from(agents)
    .leftJoin(wallets, and(eq(wallets.address, agents.wallet), eq(wallets.chainId, agents.chainId)))
    .where(eq(agents.id, sql.placeholder("agentId")));
});

export async function findAgentDetail(db: Database, agentId: string): Promise<Agent | undefined> {
  const row = await selectDetail(db).get({ agentId });
  if (row === undefined) return undefined;

  const hidden = row.hiddenTextHash === null ? {} : { url: null, services: [] };
  return {
    ...row.summary,
    owner: row.owner,
    agentsOnWallet: row.agentCount ?? 0,
    registration: { ...row.file, services: row.file.services ?? [], ...hidden },
    hiddenTextHash: row.hiddenTextHash,
    links: row.links,
  };
}

/** It stays hidden when the agent registers other text, and keeps the hash of the first. */
export async function hideText(db: Database, agentId: string): Promise<void> {
  const isShown = and(eq(agents.id, agentId), isNull(agents.hiddenTextHash));
  const { name, description, services } = agents;
  const text = await db.select({ name, description, services }).from(agents).where(isShown).get();
  if (text === undefined) return;
  const hiddenTextHash = hashJson({ ...text, services: text.services ?? [] });
  await db.update(agents).set({ hiddenTextHash }).where(isShown);
}

export async function showText(db: Database, agentId: string): Promise<void> {
  await db.update(agents).set({ hiddenTextHash: null }).where(eq(agents.id, agentId));
}
