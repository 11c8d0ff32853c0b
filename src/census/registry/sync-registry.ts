import { chunk } from "../../core/chunk.ts";
import { defined, UnavailableError } from "../../core/errors.ts";
import type { Runtime } from "../../core/runtime.ts";
import { CHAINS, type ChainId } from "../../protocol/chains.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { commit, type Database } from "../../storage/database.ts";
import { type Cursor, moveCursor, readCursor } from "../store/sync.ts";
import { isMinted, readTokens, type Token } from "./read-tokens.ts";
import { tokenChanges } from "./token-changes.ts";

export interface RegistrySync {
  db: Database;
  runtime: Runtime;
  reader: ChainReader;
  chainId: ChainId;
}

const TOKENS_PER_BATCH = 100;
const ROTA_TOKENS_PER_RUN = 200;

/** No batch of new ids starts past this many calls. One takes three, or 201 if every URI is huge. */
const DISCOVERY_CALLS_PER_RUN = 100;

/** Its position is the number of tokens found. */
export function discoveryCursorName(chainId: ChainId): string {
  return `erc8004:${chainId}:discovery`;
}

/** Adds the agents minted since the last run, then reads the next few known ones again. */
export async function syncRegistry(sync: RegistrySync): Promise<"done" | "more"> {
  const { number: block } = await sync.reader.read(blockHeader("finalized"));
  const discovery = await openCursor(sync, discoveryCursorName(sync.chainId));
  const rota = await openCursor(sync, `erc8004:${sync.chainId}:rota`);
  // A lagging endpoint would restore an agent's old wallet, which deletes the new wallet's links.
  if (block < Math.max(discovery.blockNumber, rota.blockNumber)) return "done";

  const outcome = await discover(sync, { ...discovery, blockNumber: block });
  await reread(sync, { ...rota, blockNumber: block }, discovery.position);
  return outcome;
}

async function discover(sync: RegistrySync, start: Cursor): Promise<"done" | "more"> {
  const { reader, chainId } = sync;
  let { position } = start;
  while (await isMinted(reader, position, start.blockNumber)) {
    if (reader.cost().calls > DISCOVERY_CALLS_PER_RUN) return "more";
    const tokens = await readTokens(reader, idsFrom(position, TOKENS_PER_BATCH), start.blockNumber);
    // The cursor may never pass an id that was not read.
    const unbroken = tokens.filter((token, index) => token.tokenId === position + index);
    if (unbroken.length === 0) {
      const { name, label } = CHAINS[chainId];
      const detail = `The registry on ${label} did not return the wallet of agent ${position}.`;
      throw new UnavailableError(`rpc:${name}`, detail);
    }
    position += unbroken.length;
    await save(sync, unbroken, { ...start, position });
  }
  return "done";
}

async function reread(sync: RegistrySync, start: Cursor, knownTokens: number): Promise<void> {
  const turn = idsFrom(start.position, Math.min(knownTokens, ROTA_TOKENS_PER_RUN));
  for (const batch of chunk(turn, TOKENS_PER_BATCH)) {
    const tokenIds = batch.map((tokenId) => tokenId % knownTokens);
    const tokens = await readTokens(sync.reader, tokenIds, start.blockNumber);
    await save(sync, tokens, { ...start, position: defined(tokenIds.at(-1)) + 1 });
  }
}

async function save({ db, runtime, chainId }: RegistrySync, tokens: Token[], cursor: Cursor) {
  const changes = await tokenChanges(db, chainId, tokens, runtime.now());
  await commit(db, [...changes, moveCursor(db, cursor)]);
}

async function openCursor({ db }: RegistrySync, name: string): Promise<Cursor> {
  return (await readCursor(db, name)) ?? { name, position: 0, blockNumber: 0 };
}

function idsFrom(firstId: number, count: number): number[] {
  return Array.from({ length: count }, (_, offset) => firstId + offset);
}
