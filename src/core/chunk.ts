export function chunk<T>(items: readonly T[], size: number): T[][] {
  const chunks: T[][] = [];
  for (let start = 0; start < items.length; start += size) {
    chunks.push(items.slice(start, start + size));
  }
  return chunks;
}

/**
 * Chunks of 4, 8 and so on up to 128, for work that takes several requests before any of it can be
 * saved. Even a turn of a few calls then finishes one, and a turn that ends loses at most about half.
 */
export function* growingChunks<T>(items: readonly T[]): Generator<T[]> {
  for (let [start, size] = [0, 4]; start < items.length; size = Math.min(2 * size, 128)) {
    yield items.slice(start, start + size);
    start += size;
  }
}
