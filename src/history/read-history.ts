import { BudgetSpentError, defined } from "../core/errors.ts";
import type { Progress } from "../protocol/jobs.ts";
import { lastBlockBefore } from "../rpc/find-block.ts";
import type { BlockRef, ChainReader } from "../rpc/reader.ts";
import { blockHeader, codeAt, nonceAt } from "../rpc/requests.ts";
import { accountKindOf } from "./account-kind.ts";
import type { HistoryCache, WalletKey } from "./cache.ts";
import { type Checkpoint, openCheckpoint } from "./checkpoint.ts";
import { dropOtherChains } from "./contradictions.ts";
import { findTransactions } from "./find-transactions.ts";
import type { HistoryHints } from "./hints.ts";
import { type Frame, toTransaction, viewOf } from "./knowledge.ts";
import type { Search } from "./search.ts";
import type { History } from "./types.ts";

export interface HistorySources {
  reader: ChainReader;
  cache: HistoryCache;
  hints?: HistoryHints | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export interface HistoryQuery extends WalletKey {
  pinned: BlockRef;
  /** The window holds the blocks that are at most this much older than `pinned`. */
  windowSeconds: number;
  maxTransactions: number;
}

/** What a process that is killed can lose. */
const CALLS_BETWEEN_SAVES = 1000;

/**
 * Every transaction that a wallet sent in a window, or an error. Whatever it throws, it has saved
 * what it learned, and the same query goes on from there. The cache and the hints change only the cost.
 */
export async function readHistory(sources: HistorySources, query: HistoryQuery): Promise<History> {
  const { reader, cache } = sources;
  const { chainId, wallet, pinned, windowSeconds } = query;
  const checkpoint = await openCheckpoint(cache, { chainId, wallet });
  const { knowledge } = checkpoint;
  const view = viewOf(pinned);

  const isOurs = (frame: Frame & { view: string }) =>
    frame.view === view && frame.windowSeconds === windowSeconds;
  const resumed = knowledge.frames.find(isOurs);
  const frame = resumed ?? { ...(await readFrame(reader, query)), view };
  const startBlock = Math.max(0, frame.from.number - 1);
  const history = { chainId, wallet, account: frame.account, from: frame.from, to: pinned };

  if (!resumed) {
    const nonce = await reader.read(nonceAt(wallet, pinned.number));
    const hasNothing = frame.account === "contract" || (nonce === 0 && knowledge.uses.size === 0);
    if (hasNothing) return { ...history, nonce, isCut: false, transactions: [] };
    // Nothing else would show that a cached edge is wrong, so each read asks for its own.
    knowledge.points.delete(startBlock);
    knowledge.points.set(pinned.number, { block: pinned.number, nonce, view });
    knowledge.frames.push(frame);
  }

  const search: Search = { reader, chainId, wallet, pinned, view, frame, knowledge, doubts: [] };
  const saver = createSaver(reader, checkpoint);
  let willResume = false;
  try {
    await dropOtherChains(search);
    const { range, sent } = await findTransactions(search, {
      startBlock,
      maxTransactions: query.maxTransactions,
      hints: sources.hints,
      onProgress: (progress) => sources.onProgress?.(progress),
      onRound: saver.onRound,
    });
    const oldest = sent[0];
    const isCut = sent.length === query.maxTransactions && defined(oldest).nonce > range.first;
    const { number, timestamp } = isCut ? defined(oldest).block : frame.from;
    const transactions = sent.map(toTransaction);
    return { ...history, from: { number, timestamp }, nonce: range.end, isCut, transactions };
  } catch (error) {
    willResume = error instanceof BudgetSpentError;
    throw error;
  } finally {
    if (!willResume) knowledge.frames = knowledge.frames.filter((other) => !isOurs(other));
    await saver.save();
  }
}

export async function readFrame(reader: ChainReader, query: HistoryQuery): Promise<Frame> {
  const { wallet, pinned, windowSeconds } = query;
  const account = accountKindOf(await reader.read(codeAt(wallet, pinned.number)));
  const before = await lastBlockBefore(reader, pinned.timestamp - windowSeconds, pinned);
  const { number, timestamp } = await reader.read(blockHeader(before ? before.number + 1 : 0));
  return { windowSeconds, account, from: { number, timestamp }, hasFollowedHints: false };
}

function createSaver(reader: ChainReader, checkpoint: Checkpoint) {
  let keepFrom = 0;
  let savedAtCalls = reader.cost().calls;
  const save = () => {
    savedAtCalls = reader.cost().calls;
    return checkpoint.save(keepFrom);
  };
  async function onRound(oldestNonce: number): Promise<void> {
    keepFrom = oldestNonce;
    if (reader.cost().calls - savedAtCalls >= CALLS_BETWEEN_SAVES) await save();
  }
  return { save, onRound };
}
