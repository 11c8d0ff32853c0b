import { defined, UnavailableError } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import type { ReadMethod } from "../rpc/reader.ts";
import { toQuantity } from "../rpc/requests.ts";
import { byHash, lookUp, type Query } from "./look-up.ts";
import type { Search } from "./search.ts";

export interface HintQuery {
  wallet: Address;
  fromBlock: number;
  toBlock: number;
  /** In ascending order. */
  nonces: readonly number[];
}

/** Hashes that may be the wallet's transactions, at most one for each nonce. It never throws. */
export type HistoryHints = (query: HintQuery) => Promise<Hex[]>;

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
