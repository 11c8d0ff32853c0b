import type { BlockRef, ChainReader } from "./reader.ts";
import { blockHeader } from "./requests.ts";

/**
 * The last block up to `head` whose timestamp is less than `timestamp` (in seconds), or null when
 * the chain is younger than that. For "at or before", add one second.
 */
export async function lastBlockBefore(
  reader: ChainReader,
  timestamp: number,
  head: BlockRef,
): Promise<BlockRef | null> {
  if (head.timestamp < timestamp) return head;
  const bracket = await walkBack(reader, timestamp, head);
  if (bracket === null) return null;

  let { before, after } = bracket;
  let poorGuesses = 0;
  while (after.number - before.number > 1) {
    const width = after.number - before.number;
    // One poor guess is normal: a guess just beside the answer leaves the far side in the bracket.
    const isBisecting = poorGuesses >= 2;
    const guess = isBisecting
      ? before.number + Math.floor(width / 2)
      : Math.floor(interpolate(before, after, timestamp));
    const inside = Math.min(after.number - 1, Math.max(before.number + 1, guess));
    const probe = await reader.read(blockHeader(inside));
    if (probe.timestamp < timestamp) before = probe;
    else after = probe;
    const hasHalved = 2 * (after.number - before.number) <= width;
    poorGuesses = isBisecting || hasHalved ? 0 : poorGuesses + 1;
  }
  return before;
}

/** Enough blocks to measure the block time by. */
const FIRST_STEP_BLOCKS = 64;

/** Brackets the time from the head, since endpoints drop old blocks and often block 0 too. */
async function walkBack(reader: ChainReader, timestamp: number, head: BlockRef) {
  let after = head;
  let leastStep = FIRST_STEP_BLOCKS;
  while (after.number > 0) {
    const hasPace = after.timestamp < head.timestamp;
    const estimate = hasPace ? Math.floor(interpolate(after, head, timestamp)) : after.number;
    const number = Math.max(0, Math.min(estimate, after.number - leastStep));
    const probe = await reader.read(blockHeader(number));
    if (probe.timestamp < timestamp) return { before: probe, after };
    after = probe;
    leastStep *= 4;
  }
  return null;
}

/** Where the chain passes from the second before `timestamp` into it, at an even pace. */
function interpolate(earlier: BlockRef, later: BlockRef, timestamp: number): number {
  const blocksPerSecond = (later.number - earlier.number) / (later.timestamp - earlier.timestamp);
  return earlier.number + (timestamp - 0.5 - earlier.timestamp) * blocksPerSecond;
}
