// Columns that one feature reads from another's tables, so that a reply takes one D1 query.
import { type SQLWrapper, sql } from "drizzle-orm";
import { attestations } from "./schema/attestation.ts";
import { agents } from "./schema/census.ts";

const unlessHidden = (column: SQLWrapper) =>
  sql<string | null>`iif(${agents.hiddenTextHash} is null, ${column}, null)`;

/** What anyone may see of an agent. Every read goes through it, so hidden text stays hidden. */
export const agentSummary = {
  agentId: agents.id,
  registry: agents.registry,
  chainId: agents.chainId,
  wallet: agents.wallet,
  name: unlessHidden(agents.name),
  description: unlessHidden(agents.description),
};

/** For a query of `wallets`: its agent with the lowest id. One value, so that it is read once. */
export const representative = sql`coalesce(
  (select json_object('agentId', ${agentSummary.agentId}, 'name', ${agentSummary.name})
    from agents where wallet = wallets.address order by ordinal limit 1),
  '{"agentId":null,"name":null}'
)`.mapWith((json: string): { agentId: string | null; name: string | null } => JSON.parse(json));

const { uid, txHash, chainId, attester, schemaUid } = attestations;
export const attestationSummary = { uid, txHash, chainId, attester, schemaUid };
