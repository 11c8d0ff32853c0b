/** Uniform in [0, 1). */
export type Random = () => number;

/**
 * SplitMix32 from an FNV-1a hash of the seed. It uses 32-bit integer steps only, so a seed gives
 * the same sequence on every engine. Published results depend on it: it must never change.
 */
export function seededRandom(seed: string | number): Random {
  let state = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(String(seed))) {
    state = Math.imul(state ^ byte, 0x01000193);
  }
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

/** An integer from 0 up to, but not including, `bound`. */
export function randomBelow(random: Random, bound: number): number {
  return Math.floor(random() * bound);
}

/** `count` distinct items, or all of them when there are fewer. */
export function drawDistinct<T>(random: Random, items: readonly T[], count: number): T[] {
  const remaining = [...items];
  const drawn: T[] = [];
  while (drawn.length < count && remaining.length > 0) {
    drawn.push(...remaining.splice(randomBelow(random, remaining.length), 1));
  }
  return drawn;
}
