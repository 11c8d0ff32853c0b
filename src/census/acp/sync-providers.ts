import type { Address } from "../../protocol/address.ts";
import { acpAgentId } from "../../protocol/agent-id.ts";
import { BASE } from "../../protocol/chains.ts";
import { type ChainLog, readLogPages } from "../../rpc/logs.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { commit, type Database } from "../../storage/database.ts";
import { acpOrdinal } from "../ordinal.ts";
import { moveCursor, readCursor } from "../store/cursors.ts";
import { type AgentRow, insertNewAgents } from "../store/write-agents.ts";
import { decodeProvider, PROVIDER_TOPICS } from "./decode-provider.ts";
import { findFirstBlock, findJobContracts } from "./find-contracts.ts";

/** The job module is read at both ends of a run, so a run must not outlast a module. */
const BLOCKS_PER_RUN = 200_000;

/** Another start block is another cursor, so changing the setting starts the search again. */
export function acpCursorName(startBlock: number): string {
  return `acp:${BASE}:from-${startBlock}`;
}

/** Adds the providers that jobs have named since the last run. A `startBlock` of 0 is found. */
export async function syncProviders(
  db: Database,
  reader: ChainReader,
  startBlock: number,
): Promise<"done" | "more"> {
  const name = acpCursorName(startBlock);
  const { number: head } = await reader.read(blockHeader("finalized"));
  const saved = await readCursor(db, name);
  const fromBlock = saved?.position ?? (startBlock || (await findFirstBlock(reader, head)));
  if (fromBlock === undefined || fromBlock > head) return "done";

  return readProviders(db, reader, { name, fromBlock, head });
}

/**
 * Reads the next part of what `syncProviders` has passed, and starts again at the end. An endpoint
 * can answer `eth_getLogs` with an empty list and no error, and nothing shows that it did.
 */
export async function rereadProviders(
  db: Database,
  reader: ChainReader,
  startBlock: number,
): Promise<void> {
  const synced = await readCursor(db, acpCursorName(startBlock));
  const isCaughtUp = synced !== undefined && synced.position > synced.blockNumber;
  if (!isCaughtUp) return;

  const name = `${acpCursorName(startBlock)}:again`;
  const saved = await readCursor(db, name);
  const isMidway = saved !== undefined && saved.position <= saved.blockNumber;
  const head = isMidway ? saved.blockNumber : synced.blockNumber;
  const fromBlock = isMidway ? saved.position : startBlock || (await findFirstBlock(reader, head));
  if (fromBlock !== undefined) await readProviders(db, reader, { name, fromBlock, head });
}

async function readProviders(
  db: Database,
  reader: ChainReader,
  { name, fromBlock, head }: { name: string; fromBlock: number; head: number },
): Promise<"done" | "more"> {
  const toBlock = Math.min(head, fromBlock + BLOCKS_PER_RUN - 1);
  const providers = new Map<Address, AgentRow>();
  let position = fromBlock;
  try {
    const address = await findJobContracts(reader, [fromBlock, toBlock]);
    const query = { address, topics: [PROVIDER_TOPICS], fromBlock, toBlock };
    for await (const page of readLogPages(reader, query)) {
      for (const log of page.logs) addProvider(providers, log);
      position = page.toBlock + 1;
    }
  } finally {
    // The pages before a failure, or before the allowance ran out, are not read twice.
    const cursor = moveCursor(db, { name, position, blockNumber: head });
    await commit(db, [...insertNewAgents(db, [...providers.values()]), cursor]);
  }
  return toBlock === head ? "done" : "more";
}

function addProvider(providers: Map<Address, AgentRow>, log: ChainLog): void {
  const wallet = decodeProvider(log);
  if (wallet === undefined || providers.has(wallet)) return;
  providers.set(wallet, {
    ordinal: acpOrdinal(log.blockNumber, log.logIndex),
    id: acpAgentId(BASE, wallet),
    registry: "acp",
    chainId: BASE,
    wallet,
  });
}
