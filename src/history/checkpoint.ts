import type { HistoryCache, WalletKey } from "./cache.ts";
import {
  type CachedHistory,
  type Knowledge,
  openKnowledge,
  sortedPoints,
  sortedUses,
} from "./knowledge.ts";

/** More than any reader asks for, so that one reader's save never drops another's transactions. */
const KEPT_TRANSACTIONS = 1200;
const KEPT_FRAMES = 4;

export interface Checkpoint {
  knowledge: Knowledge;
  /** Saves `knowledge`, keeping at least the nonces from `keepFrom` on. */
  save(keepFrom: number): Promise<void>;
}

export async function openCheckpoint(cache: HistoryCache, key: WalletKey): Promise<Checkpoint> {
  let base = await cache.load(key);
  const knowledge = openKnowledge(base);
  return {
    knowledge,
    async save(keepFrom) {
      const mine = compact(knowledge, keepFrom);
      await cache.update(key, (current) => compact(merge(base, mine, current), keepFrom));
      base = mine;
    },
  };
}

/**
 * Adds what another reader saved meanwhile. What `base` had and `mine` lacks was dropped on
 * purpose, and stays out.
 */
function merge(
  base: CachedHistory | undefined,
  mine: CachedHistory,
  theirs: CachedHistory | undefined,
): Knowledge {
  const before = openKnowledge(base);
  const merged = openKnowledge(mine);
  for (const point of theirs?.points ?? []) {
    const isNew = !before.points.has(point.block) && !merged.points.has(point.block);
    if (isNew) merged.points.set(point.block, point);
  }
  for (const use of theirs?.uses ?? []) {
    const own = merged.uses.get(use.nonce);
    const isNew = own === undefined && !before.uses.has(use.nonce);
    const addsReceipt = use.outcome && !own?.outcome && own?.block.hash === use.block.hash;
    if (isNew || addsReceipt) merged.uses.set(use.nonce, use);
  }
  const seen = [...before.frames, ...merged.frames];
  const newFrames = (theirs?.frames ?? []).filter(
    (frame) => !seen.some((f) => f.view === frame.view && f.windowSeconds === frame.windowSeconds),
  );
  merged.frames.unshift(...newFrames);
  return merged;
}

/** Drops the oldest uses, and every point that cannot narrow a search. */
function compact(knowledge: Knowledge, keepFrom: number): CachedHistory {
  const allUses = sortedUses(knowledge);
  const oldestKept = allUses.filter((use) => use.sent).at(-KEPT_TRANSACTIONS)?.nonce ?? 0;
  const floor = Math.min(keepFrom, oldestKept);
  const points = sortedPoints(knowledge).filter(({ nonce }, index, all) => {
    const endsSearch = all[index - 1]?.nonce !== nonce && !knowledge.uses.has(nonce - 1);
    const startsSearch = all[index + 1]?.nonce !== nonce && !knowledge.uses.has(nonce);
    return nonce >= floor && (endsSearch || startsSearch);
  });
  return {
    points,
    uses: allUses.filter((use) => use.nonce >= floor),
    frames: knowledge.frames.slice(-KEPT_FRAMES),
  };
}
