import type { RpcRequest } from "../reader.ts";
import { MEBIBYTE } from "./bytes-in-flight.ts";

const RECEIPT_BYTES = 4096;
const BATCH_BYTES = 4 * MEBIBYTE;
/** Parsed, a larger reply could fill an isolate alone. */
export const MAX_REPLY_BYTES = 16 * MEBIBYTE;

/** A reply is dropped once it passes this, so what is in flight stays near what was planned. */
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
