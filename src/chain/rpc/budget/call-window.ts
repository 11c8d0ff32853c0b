import { SECOND_MS } from "../../../core/time.ts";

/** Calls reach an endpoint a little unevenly, so its second is counted as slightly longer. */
const MARGIN = 1.05;
/** The window of the slowest rate worth pacing. */
const MEMORY_MS = 60 * SECOND_MS;

/** Recent calls, so that no second holds more than a rate allows. */
export class CallWindow {
  #entries: { atMs: number; calls: number }[] = [];

  add(atMs: number, calls: number): void {
    while (this.#entries[0] && this.#entries[0].atMs < atMs - MEMORY_MS) this.#entries.shift();
    this.#entries.push({ atMs, calls });
  }

  /** Takes back calls that the endpoint refused, and so did not count. */
  refund(calls: number): void {
    let owed = calls;
    for (let last = this.#entries.at(-1); last && owed > 0; last = this.#entries.at(-1)) {
      const taken = Math.min(owed, last.calls);
      last.calls -= taken;
      owed -= taken;
      if (last.calls === 0) this.#entries.pop();
    }
  }

  countSince(sinceMs: number): number {
    return this.#since(sinceMs).reduce((sum, entry) => sum + entry.calls, 0);
  }

  /** How long until calls may go at `rate` a second, and how many of those wanted may go then. */
  nextRoom(rate: number, wanted: number, nowMs: number): { waitMs: number; calls: number } {
    const capacity = Math.max(1, Math.floor(rate));
    const windowMs = Math.ceil(Math.max(1, 1 / rate) * SECOND_MS * MARGIN);
    // Taking every scrap of room would split the window into ever smaller batches.
    const worthSending = Math.min(wanted, Math.ceil(capacity / 4));

    let room = capacity - this.countSince(nowMs - windowMs);
    let waitMs = 0;
    for (const entry of this.#since(nowMs - windowMs)) {
      if (room >= worthSending) break;
      room += entry.calls;
      waitMs = entry.atMs + windowMs - nowMs;
    }
    return { waitMs, calls: Math.min(wanted, room) };
  }

  #since(sinceMs: number) {
    return this.#entries.filter((entry) => entry.atMs > sinceMs);
  }
}
