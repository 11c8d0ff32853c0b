import { blockHeader } from "../rpc/requests.ts";
import { type NonceUse, type Point, sortedPoints, sortedUses } from "./knowledge.ts";
import { doubt, type Search } from "./search.ts";

/**
 * Drops cached uses that are not of this chain. A block's hash covers its ancestors, so one header
 * decides for a whole view. Uses past the pinned block cannot be checked, and are never used.
 */
export async function dropOtherChains({ reader, knowledge, pinned, view }: Search): Promise<void> {
  const unchecked = sortedUses(knowledge).filter(
    (use) => use.view !== view && use.block.number <= pinned.number,
  );
  const newestByView = new Map(unchecked.map((use) => [use.view, use.block]));
  for (const [otherView, newest] of newestByView) {
    const isSameChain = (await reader.read(blockHeader(newest.number))).hash === newest.hash;
    for (const use of unchecked.filter((candidate) => candidate.view === otherView)) {
      if (isSameChain) knowledge.uses.set(use.nonce, { ...use, view });
      else knowledge.uses.delete(use.nonce);
    }
  }
}

/** A point or a use, placed so that `rank` never falls as blocks go by. */
interface Claim {
  block: number;
  rank: number;
  use?: NonceUse;
}

const pointClaim = ({ block, nonce }: Point): Claim => ({ block, rank: 2 * nonce });
const useClaim = (use: NonceUse): Claim => ({
  block: use.block.number,
  rank: 2 * use.nonce + 1,
  use,
});

/** Drops claims that cannot both be true, so that they are read again. Says if there were any. */
export function dropContradictions(search: Search): boolean {
  const { knowledge } = search;
  // The sort is stable, so a block's point follows its uses.
  const claims = [
    ...sortedUses(knowledge).map(useClaim),
    ...sortedPoints(knowledge).map(pointClaim),
  ].sort((a, b) => a.block - b.block);
  const conflicts = claims.flatMap((later, index) => {
    const earlier = claims[index - 1];
    return earlier && earlier.rank > later.rank ? [{ earlier, later }] : [];
  });
  for (const { earlier, later } of conflicts) resolve(search, earlier, later);
  return conflicts.length > 0;
}

function resolve(search: Search, earlier: Claim, later: Claim): void {
  const { knowledge, pinned } = search;
  if (later.block > pinned.number) {
    forgetAfterPinned(search);
    return;
  }
  const isBetweenUses = earlier.use && later.use;
  for (const { block, use } of [earlier, later]) {
    if (!use) knowledge.points.delete(block);
    // A transaction with a receipt outweighs a point.
    else if (isBetweenUses || !use.outcome) knowledge.uses.delete(use.nonce);
  }
  const nonce = Math.floor(later.rank / 2);
  const reason = `answers about nonce ${nonce} at blocks ${earlier.block} and ${later.block} contradict each other`;
  try {
    doubt(search, (later.use ? earlier : later).block, reason);
  } catch (error) {
    // The point keeps coming back, so the fault may be the cache's. The next try starts afresh.
    knowledge.uses.clear();
    throw error;
  }
}

function forgetAfterPinned({ knowledge, pinned }: Search): void {
  for (const { block } of knowledge.points.values()) {
    if (block > pinned.number) knowledge.points.delete(block);
  }
  for (const { block, nonce } of knowledge.uses.values()) {
    if (block.number > pinned.number) knowledge.uses.delete(nonce);
  }
}
