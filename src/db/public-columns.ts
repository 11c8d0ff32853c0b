// What one feature's reads show of another's tables, so that a reply takes one trip to D1.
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

/** For a query of `wallets`: a field of the wallet's agent with the lowest id, if it has one. */
export function representative(field: "agentId" | "name") {
  return sql<string | null>`(
    select ${agentSummary[field]} from agents where wallet = wallets.address order by ordinal limit 1
  )`;
}

const { uid, txHash, chainId, attester, schemaUid } = attestations;
export const attestationSummary = { uid, txHash, chainId, attester, schemaUid };
