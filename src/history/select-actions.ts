import { defined } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Action, HistoryQuery, Inclusion, Pull } from "./action.ts";
import type { NonceUse } from "./checkpoint.ts";
import type { IndexEntry } from "./index-entries.ts";
import { readEvidence, type Wanted } from "./read-evidence.ts";
import { dropRangeAt, indexRefusal } from "./read-index.ts";
import { noteWrongAnswer, refusal, type Search } from "./search.ts";
import { toActions } from "./to-actions.ts";

/** Transactions that turn out to hold only a spender's pulls. Past this, no more like them are fetched. */
const MAX_PULL_TRANSACTIONS = 500;
/** Of one transaction. A spender can split a pull into any number of transfers. */
const MAX_PULLS_EACH = 100;

interface Decoded<Value> extends Pick<Action, "kind" | "nonce" | "blockNumber" | "timestamp"> {
  value: Value;
}

/** What one transaction held for the wallet. */
export interface Found<Value> {
  actions: Decoded<Value>[];
  pulls: Pull[];
}

/** Thrown once a wrong answer has been dropped, so that the search runs again. */
export class SearchAgainError extends Error {}

export function wantedUse({ nonce, block, sent }: NonceUse): Wanted {
  const { hash: txHash, index: txIndex, fields } = defined(sent);
  const { number: blockNumber, hash: blockHash, timestamp } = block;
  return { txHash, blockNumber, blockHash, txIndex, nonce, timestamp, fields };
}

export function wantedEntry({ txHash, block, blockHash, txIndex }: IndexEntry): Wanted {
  return { txHash, blockNumber: block, blockHash, txIndex, nonce: null };
}

/** Reads and decodes these transactions. Throws if one is not where it was said to be. */
export async function readFound<Value>(
  search: Search,
  query: Pick<HistoryQuery<Value>, "decode" | "isSentOnly">,
  wanted: readonly Wanted[],
): Promise<Map<Hex, Found<Value>>> {
  const found = new Map<Hex, Found<Value>>();
  const notFound: Wanted[] = [];
  function onNotFound(one: Wanted): void {
    notFound.push(one);
    if (one.nonce === null) dropRangeAt(search, one.blockNumber);
    else search.known.uses.delete(one.nonce);
  }

  await readEvidence(search, wanted, {
    isUnbounded: query.isSentOnly ?? false,
    onNotFound,
    onEvidence(one, evidence) {
      if (evidence.slices.length === 0 && evidence.rest === null) return onNotFound(one);
      const { actions, pulls } = toActions(search, evidence);
      found.set(one.txHash, {
        actions: actions.map((action) => {
          const { kind, nonce, blockNumber, timestamp } = action;
          return { kind, nonce, blockNumber, timestamp, value: query.decode(action) };
        }),
        pulls: largestPulls(pulls),
      });
    },
  });

  const invented = notFound.find(({ nonce }) => nonce === null);
  if (invented) {
    throw indexRefusal(search, `block ${invented.blockNumber} does not hold what it lists there`);
  }
  for (const [block, [first]] of Map.groupBy(notFound, ({ blockNumber }) => blockNumber)) {
    noteWrongAnswer(
      search,
      block,
      `the receipt for nonce ${first?.nonce} is not from block ${block}`,
    );
  }
  if (notFound.length > 0) throw new SearchAgainError();
  return found;
}

/** One for each token and recipient, with their amounts added up. */
function largestPulls(pulls: readonly Pull[]): Pull[] {
  const routes = Map.groupBy(pulls, ({ token, to }) => token + to);
  const merged = [...routes.values()].map((same) => ({
    ...defined(same[0]),
    amount: String(same.reduce((total, { amount }) => total + BigInt(amount), 0n)),
  }));
  if (merged.length <= MAX_PULLS_EACH) return merged;
  const byAmount = merged.toSorted((a, b) => Number(BigInt(b.amount) - BigInt(a.amount)));
  const kept = new Set(byAmount.slice(0, MAX_PULLS_EACH));
  return merged.filter((pull) => kept.has(pull));
}

export type Place = Pick<Inclusion, "blockNumber" | "txIndex">;

export function comparePlaces(a: Place, b: Place): number {
  return a.blockNumber - b.blockNumber || a.txIndex - b.txIndex;
}

interface Candidate extends Wanted {
  /** How many actions it surely holds. With none, it may be a relayed action or only pulls. */
  sureCount: number;
}

/** The sent transactions and the index's other entries as one list, newest first. */
async function* candidatesOf(sent: readonly NonceUse[], pages: AsyncIterable<IndexEntry[]> | []) {
  const own = sent.map((use): Candidate => ({ ...wantedUse(use), sureCount: 1 }));
  const ownHashes = new Set(own.map(({ txHash }) => txHash));
  for await (const page of pages) {
    for (const entry of page) {
      if (entry.nonce !== undefined || ownHashes.has(entry.txHash)) continue;
      const candidate: Candidate = { ...wantedEntry(entry), sureCount: entry.signedCount };
      while (own.length > 0 && comparePlaces(defined(own.at(-1)), candidate) > 0)
        yield defined(own.pop());
      yield candidate;
    }
  }
  yield* own.reverse();
}

export interface Selection<Value> extends Found<Value> {
  /** The oldest transaction in it, if the limit on actions was reached. */
  last: Place | undefined;
  /** The index has older entries, or `last` holds more actions than there was room for. */
  hasMore: boolean;
  /** Whether some of `last`'s own actions were left out. */
  isLastSplit: boolean;
  unreadTransfers: Set<Hex>;
}

/**
 * Takes transactions, newest first, until they hold `maxActions`. They are fetched in batches, but
 * counted one by one, so the result does not depend on the batches.
 */
export async function selectNewest<Value>(
  search: Search,
  query: HistoryQuery<Value>,
  sent: readonly NonceUse[],
  entries: AsyncIterable<IndexEntry[]> | [],
): Promise<Selection<Value>> {
  const candidates = candidatesOf(sent, entries);
  const taken: Found<Value>[] = [];
  const unreadTransfers = new Set<Hex>();
  let [room, pullRoom] = [query.maxActions, MAX_PULL_TRANSACTIONS];
  let last: Place | undefined;
  let isLastSplit = false;
  let next = await candidates.next();
  let isBatchLeft = false;

  while (room > 0 && !next.done) {
    const batch: Candidate[] = [];
    for (let expected = 0; expected < room && !next.done; next = await candidates.next()) {
      const { sureCount, txHash } = next.value;
      if (sureCount === 0 && pullRoom === 0 && batch.length === 0) unreadTransfers.add(txHash);
      else batch.push(next.value);
      expected += batch.length === 0 ? 0 : Math.max(1, sureCount);
    }
    const isFetched = (one: Candidate) => one.sureCount > 0 || pullRoom > 0;
    const found = await readFound(search, query, batch.filter(isFetched));

    for (const one of batch) {
      if (room === 0) isBatchLeft = true;
      else if (!isFetched(one)) unreadTransfers.add(one.txHash);
      else {
        const { actions, pulls } = defined(found.get(one.txHash));
        if (one.nonce === null && actions.some(({ nonce }) => nonce !== null)) {
          throw refusal(
            search,
            `it sent a transaction in block ${one.blockNumber} that its nonce does not show`,
          );
        }
        taken.push({ actions: actions.slice(-room), pulls });
        if (actions.length === 0) pullRoom = Math.max(0, pullRoom - 1);
        isLastSplit = actions.length > room;
        room = Math.max(0, room - actions.length);
        if (room === 0) last = one;
      }
    }
  }
  taken.reverse();
  return {
    actions: taken.flatMap(({ actions }) => actions),
    pulls: taken.flatMap(({ pulls }) => pulls),
    last,
    hasMore: isLastSplit || isBatchLeft || !next.done,
    isLastSplit,
    unreadTransfers,
  };
}
