import { type Bracket, middleOf, widthOf } from "./brackets.ts";

/**
 * The blocks at which to ask for the nonce next, or none once every bracket is one block wide.
 * `located` gives the block of each nonce that is already accounted for.
 */
export function planProbes(
  brackets: readonly Bracket[],
  located: ReadonlyMap<number, number>,
): number[] {
  const open = brackets.filter((bracket) => widthOf(bracket) > 1);
  const fences = open.flatMap((bracket) => fenceOf(bracket, located) ?? []);
  return [...new Set(fences.length > 0 ? fences : open.map(middleOf))];
}

/** A neighbour that a hint or the cache placed inside the bracket cuts off all that lies beyond. */
function fenceOf({ nonce, low, high }: Bracket, located: ReadonlyMap<number, number>) {
  const before = located.get(nonce - 1);
  if (before !== undefined && before > low.block) return Math.min(before, high.block - 1);
  const after = located.get(nonce + 1);
  if (after !== undefined && after <= high.block) return Math.max(after - 1, low.block + 1);
  return undefined;
}
