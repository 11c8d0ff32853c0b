import { counted } from "../core/text.ts";
import { CHAIN_IDS, CHAINS } from "../protocol/chains.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { Database } from "../storage/database.ts";
import { acpCursorName } from "./acp.ts";
import { discoveryCursorName } from "./registry/sync-registry.ts";
import { type Cursor, readCursor } from "./store/sync.ts";

/** How far each reader has come. A reader whose last run failed is reported with the cron tasks. */
export function censusHealth(db: Database, acpStartBlock: number): Promise<HealthPart[]> {
  const registries = CHAIN_IDS.map(async (chainId): Promise<HealthPart> => {
    const found = (await readCursor(db, discoveryCursorName(chainId)))?.position ?? 0;
    const detail = `${counted(found, "ERC-8004 agent")} found.`;
    return { name: `census:${CHAINS[chainId].name}`, state: "ok", detail };
  });
  return Promise.all([...registries, readCursor(db, acpCursorName(acpStartBlock)).then(acpHealth)]);
}

function acpHealth(cursor: Cursor | undefined): HealthPart {
  const name = "census:acp";
  if (cursor === undefined) return { name, state: "ok", detail: "No ACP block has been read." };
  const behind = cursor.blockNumber + 1 - cursor.position;
  if (behind > 0) {
    return { name, state: "degraded", detail: `Catching up: ${counted(behind, "block")} to go.` };
  }
  return { name, state: "ok", detail: `Read through block ${cursor.blockNumber}.` };
}
