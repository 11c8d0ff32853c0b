import { MINUTE_MS } from "../../../core/time.ts";
import type { Lane } from "../reader.ts";

export const MEBIBYTE = 1024 * 1024;

/** The backlog leaves room, so that nobody waits for its blocks. */
const CEILING_BYTES: Record<Lane, number> = {
  closes: 20 * MEBIBYTE,
  people: 16 * MEBIBYTE,
  backlog: 12 * MEBIBYTE,
};

/** Longer than any request. A cancelled invocation never releases what it holds. */
const HOLD_MS = MINUTE_MS;

// Every invocation in an isolate shares its memory, and so this set. It holds plain numbers and
// readers poll it, because workerd does not let one request wait on another's promise.
const holds = new Set<{ bytes: number; takenAtMs: number }>();

export function hasRoomFor(bytes: number, lane: Lane, nowMs: number): boolean {
  let heldBytes = 0;
  for (const hold of holds) {
    if (Math.abs(nowMs - hold.takenAtMs) > HOLD_MS) holds.delete(hold);
    else heldBytes += hold.bytes;
  }
  return heldBytes === 0 || heldBytes + bytes <= CEILING_BYTES[lane];
}

/** Returns the function that releases them. */
export function holdBytes(bytes: number, nowMs: number): () => void {
  const hold = { bytes, takenAtMs: nowMs };
  holds.add(hold);
  return () => holds.delete(hold);
}
