import { MINUTE_MS } from "../core/time.ts";
import type { Lane, RpcRequest } from "./reader.ts";

export const MEBIBYTE = 1024 * 1024;

/** The backlog's limit is lower, so that its large replies never make a person wait for memory. */
const CEILING_BYTES: Record<Lane, number> = {
  closes: 20 * MEBIBYTE,
  light: 16 * MEBIBYTE,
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

const RECEIPT_BYTES = 4096;
const BATCH_BYTES = 4 * MEBIBYTE;
/** Parsed, a larger reply could fill an isolate alone. */
export const MAX_REPLY_BYTES = 16 * MEBIBYTE;

/** A reply is dropped past this size, so that memory in flight stays near what was planned. */
export function replyLimit(plannedBytes: number): number {
  return Math.min(MAX_REPLY_BYTES, Math.max(2 * MEBIBYTE, 2 * plannedBytes));
}

/** How large replies are on this chain, starting from each request's own guess. */
export class ReplySizes {
  readonly #largestByKind = new Map<string, number>();

  estimate(request: RpcRequest<unknown>): number {
    const guess = request.expectedBytes ?? RECEIPT_BYTES;
    // A few quiet blocks say little about the next, so a guess is lowered only so far.
    return Math.max(guess / 16, this.#largestByKind.get(kindOf(request)) ?? guess);
  }

  /** How many of the first requests make one batch, and the size of its reply. */
  fit(requests: readonly RpcRequest<unknown>[]): { count: number; bytes: number } {
    let bytes = 0;
    let count = 0;
    for (const request of requests) {
      const next = this.estimate(request);
      if (count > 0 && bytes + next > BATCH_BYTES) break;
      bytes += next;
      count += 1;
    }
    return { count, bytes };
  }

  /** Shares a reply's bytes among its requests, in proportion to their estimates. */
  record(requests: readonly RpcRequest<unknown>[], bytes: number): void {
    const estimates = requests.map((request) => this.estimate(request));
    const scale = bytes / estimates.reduce((sum, estimate) => sum + estimate, 0);
    for (const [index, request] of requests.entries()) {
      const largest = this.#largestByKind.get(kindOf(request)) ?? 0;
      this.#largestByKind.set(kindOf(request), Math.max(largest, (estimates[index] ?? 0) * scale));
    }
  }
}

function kindOf(request: RpcRequest<unknown>): string {
  return `${request.method}:${request.expectedBytes}`;
}
