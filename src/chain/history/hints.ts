import { defined, UnavailableError } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";
import type { BlockRef, ReadMethod, RpcRequest } from "../rpc/reader.ts";
import { blockHeader } from "../rpc/requests.ts";
import { parseInteger, parseRecord, toQuantity } from "../rpc/values.ts";
import { growingParts } from "./growing-parts.ts";
import type { Sighting } from "./knowledge.ts";
import { isSentBy, optional, parseHash, parseSighting } from "./parse-transaction.ts";
import { learn, type Search } from "./search.ts";

export interface HintQuery {
  wallet: Address;
  fromBlock: number;
  toBlock: number;
  /** In ascending order. */
  nonces: readonly number[];
}

/** Hashes that may be the wallet's transactions, at most one for each nonce. It never throws. */
export type HistoryHints = (query: HintQuery) => Promise<Hex[]>;

/** A transaction as the RPC gives it. */
interface Lead {
  nonce: number;
  sighting: Sighting;
  block: Omit<BlockRef, "timestamp"> & { timestamp: number | null };
}

const BY_NONCE_METHODS = [
  "eth_getTransactionBySenderAndNonce",
  "ots_getTransactionBySenderAndNonce",
] as const;

/** Where transactions share blocks this densely, whole blocks cost fewer calls than look-ups. */
const DENSE_PER_BLOCK = 2;

/** Hints that work have found a transaction by then. */
const CALLS_TO_GIVE_UP = 20;

/** Finds what it can of the nonces without a search. Whatever fails here is left to bisection. */
export async function followHints(
  search: Search,
  hints: HistoryHints | undefined,
  query: HintQuery,
): Promise<void> {
  const { reader, knowledge, frame } = search;
  const [callsBefore, usesBefore] = [reader.cost().calls, knowledge.uses.size];
  try {
    await tryEachKind(search, hints, query);
    frame.hasFollowedHints = true;
  } catch (error) {
    // Or useless hints would take all of every turn.
    frame.hasFollowedHints =
      knowledge.uses.size === usesBefore && reader.cost().calls - callsBefore >= CALLS_TO_GIVE_UP;
    throw error;
  }
}

async function tryEachKind(search: Search, hints: HistoryHints | undefined, query: HintQuery) {
  const stillMissing = () => query.nonces.filter((nonce) => !search.knowledge.uses.has(nonce));
  if (hints) {
    const hashes = await hints(query);
    await unlessUnavailable(lookUp(search, hashes.map(byHash)));
  }
  for (const method of BY_NONCE_METHODS) {
    if (stillMissing().length === 0) return;
    if (await unlessUnavailable(lookUpByNonce(search, method, stillMissing()))) return;
  }
}

async function unlessUnavailable<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof UnavailableError) return undefined;
    throw error;
  }
}

/** Tries the two ends first, and says whether the method works. */
async function lookUpByNonce(search: Search, method: ReadMethod, nonces: readonly number[]) {
  const { wallet, knowledge } = search;
  const byNonce = (nonce: number): Query => ({
    method,
    // Otterscan's method takes a JSON number.
    params: [wallet, method.startsWith("ots_") ? nonce : toQuantity(nonce)],
  });
  const ends = [...new Set([defined(nonces[0]), defined(nonces.at(-1))])];
  await lookUp(search, ends.map(byNonce));
  const [oldest, newest] = ends.flatMap((nonce) => knowledge.uses.get(nonce)?.block.number ?? []);
  if (oldest === undefined) return false;

  const isDense = newest !== undefined && nonces.length > DENSE_PER_BLOCK * (newest - oldest + 1);
  if (!isDense) await lookUp(search, nonces.slice(1, -1).map(byNonce));
  return true;
}

type Query = Pick<RpcRequest<unknown>, "method" | "params">;

const byHash = (hash: Hex): Query => ({ method: "eth_getTransactionByHash", params: [hash] });

async function lookUp(search: Search, queries: readonly Query[]): Promise<void> {
  for (const part of growingParts(queries)) {
    const undated: Lead[] = [];
    const hashes = await ask(search, part, undated);
    await ask(search, hashes.map(byHash), undated);
    await readTimestamps(search, undated);
  }
}

/** Learns each transaction that comes with its time, and returns the answers that are bare hashes. */
async function ask(search: Search, queries: readonly Query[], undated: Lead[]): Promise<Hex[]> {
  const hashes: Hex[] = [];
  const requests = queries.map(
    (query): RpcRequest<Lead | Hex | null> => ({
      ...query,
      parse: (result) => parseAnswer(result, search),
      onUnsupported: () => null,
    }),
  );
  await search.reader.readAll(requests, (answer) => {
    if (typeof answer === "string") hashes.push(answer);
    else if (answer?.block.timestamp === null) undated.push(answer);
    else if (answer) learnLead(search, answer, answer.block.timestamp);
  });
  return hashes;
}

function parseAnswer(result: unknown, { wallet, pinned }: Search): Lead | Hex | null {
  if (result === null) return null;
  if (typeof result === "string") return parseHash(result);
  const transaction = parseRecord(result);
  const number = optional(transaction.blockNumber, parseInteger);
  if (number === null || number > pinned.number || !isSentBy(transaction, wallet)) return null;
  const sighting = parseSighting(transaction, parseInteger(transaction.transactionIndex));
  // Only its place in a block tells a deposit's nonce for sure.
  if (sighting.isDeposit) return null;
  const hash = parseHash(transaction.blockHash);
  const timestamp = optional(transaction.blockTimestamp, parseInteger);
  return { nonce: parseInteger(transaction.nonce), sighting, block: { number, hash, timestamp } };
}

async function readTimestamps(search: Search, leads: readonly Lead[]): Promise<void> {
  const numbers = new Set(leads.map((lead) => lead.block.number));
  await search.reader.readAll([...numbers].map(blockHeader), ({ hash, timestamp }) => {
    for (const lead of leads) if (lead.block.hash === hash) learnLead(search, lead, timestamp);
  });
}

function learnLead(search: Search, { nonce, sighting, block }: Lead, timestamp: number): void {
  learn(search, { nonce, block: { ...block, timestamp }, sent: sighting });
}
