import { inArray } from "drizzle-orm";
import type { Address } from "../../protocol/address.ts";
import { type Database, jsonList } from "../../storage/database.ts";
import { agents } from "../../storage/schema/census.ts";

export type Watched = { address: Address } | { agentId: string };

/** The listed addresses, and the wallets that the listed agents have now. */
export async function watchedWallets(db: Database, watchlist: readonly Watched[]) {
  const addresses = watchlist.flatMap((item) => ("address" in item ? [item.address] : []));
  const agentIds = watchlist.flatMap((item) => ("agentId" in item ? [item.agentId] : []));
  const rows = await db
    .select({ wallet: agents.wallet })
    .from(agents)
    .where(inArray(agents.id, jsonList(agentIds)));
  return [...new Set([...addresses, ...rows.flatMap((row) => row.wallet ?? [])])];
}
