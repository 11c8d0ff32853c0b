import { sha256Hex } from "../../core/hash.ts";
import { registryAgentId } from "../../protocol/agent-id.ts";
import type { ChainId } from "../../protocol/chains.ts";
import type { Database, Statement } from "../../storage/database.ts";
import { registryOrdinal } from "../ordinal.ts";
import { columnsForUri, type FileColumns, NO_FILE } from "../registration/file-columns.ts";
import { type AgentRow, readStoredTokens, upsertAgents } from "../store/sync.ts";
import type { Token } from "./read-tokens.ts";

const HOLDER_COLUMNS = ["owner", "wallet"] as const;
const FILE_COLUMNS = Object.keys(NO_FILE) as (keyof FileColumns)[];

/** The writes that bring the stored agents in line with these tokens. None, if nothing changed. */
export async function tokenChanges(
  db: Database,
  chainId: ChainId,
  tokens: readonly Token[],
  nowMs: number,
): Promise<Statement[]> {
  const ordinals = tokens.map((token) => registryOrdinal(chainId, token.tokenId));
  const stored = await readStoredTokens(db, ordinals);

  const withNewUri: AgentRow[] = [];
  const withNewHolder: AgentRow[] = [];
  for (const token of tokens) {
    const row = toRow(chainId, token);
    const known = stored.get(row.ordinal);
    if (known === undefined || known.uriHash !== row.uriHash) {
      withNewUri.push({ ...row, ...(await columnsForUri(token.uri, nowMs)) });
    } else if (known.owner !== row.owner || known.wallet !== row.wallet) {
      withNewHolder.push(row);
    }
  }
  return [
    ...upsertAgents(db, withNewUri, [...HOLDER_COLUMNS, "uriHash", ...FILE_COLUMNS]),
    ...upsertAgents(db, withNewHolder, HOLDER_COLUMNS),
  ];
}

function toRow(chainId: ChainId, { tokenId, owner, wallet, uri }: Token) {
  return {
    ordinal: registryOrdinal(chainId, tokenId),
    id: registryAgentId(chainId, tokenId),
    registry: "erc8004" as const,
    chainId,
    owner,
    wallet,
    uriHash: uri === null ? null : sha256Hex(uri),
  };
}
