const FIRST_PART = 4;
const LARGEST_PART = 128;

/**
 * For work that takes several requests before any of it can be saved. The first parts are small,
 * so that even a turn of a few calls finishes one, and a turn that ends loses at most about half.
 */
export function* growingParts<T>(items: readonly T[]): Generator<T[]> {
  let size = FIRST_PART;
  for (let start = 0; start < items.length; ) {
    yield items.slice(start, start + size);
    start += size;
    size = Math.min(2 * size, LARGEST_PART);
  }
}
