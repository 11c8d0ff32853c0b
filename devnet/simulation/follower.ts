import { ApiError, ConnectionError } from "../../src/sdk/index.ts";
import { reports } from "../../src/storage/schema/wallets.ts";
import type { Harness } from "./harness.ts";

/** It stops after this many changes, so that it often resumes from the middle of a page. */
const CHANGES_PER_VISIT = 2;

/** An integrator who follows the changes through every fault, keeping nothing but a cursor. */
export class Follower {
  readonly #harness: Harness;
  readonly #seen: string[] = [];
  #cursor: string | undefined;

  constructor(harness: Harness) {
    this.#harness = harness;
  }

  /** Reads a little and stops, or is stopped by a fault. */
  async visit(): Promise<void> {
    try {
      await this.#follow(CHANGES_PER_VISIT);
    } catch (error) {
      const isFault = error instanceof ApiError && ["unavailable", "internal"].includes(error.code);
      if (!isFault && !(error instanceof ConnectionError)) throw error;
    }
  }

  /** Catches up, and holds all that it saw against the table of reports. Call it while no faults are injected. */
  async findFaults(): Promise<string[]> {
    await this.#follow(Number.POSITIVE_INFINITY);
    const rows = await this.#harness.worker.db
      .select({ walletId: reports.walletId, hash: reports.hash })
      .from(reports)
      .orderBy(reports.id);
    const published = rows.map(({ walletId, hash }, index) => {
      const previous = rows.slice(0, index).findLast((row) => row.walletId === walletId);
      return describe(previous?.hash, hash);
    });
    const longer = published.length > this.#seen.length ? published : this.#seen;
    const index = longer.findIndex((_, at) => published[at] !== this.#seen[at]);
    if (index === -1) return [];
    return [
      `Change ${index + 1} is ${published[index] ?? "nothing"}, and the follower saw ${this.#seen[index] ?? "nothing"}.`,
    ];
  }

  async #follow(most: number): Promise<void> {
    const changes = this.#harness.client.watch({
      cursor: this.#cursor,
      once: true,
      onCursor: (cursor) => {
        this.#cursor = cursor;
      },
    });
    let count = 0;
    for await (const { cursor, before, after } of changes) {
      this.#seen.push(describe(before?.reportHash, after.reportHash));
      this.#cursor = cursor;
      count += 1;
      if (count >= most) return;
    }
  }
}

function describe(before: string | undefined, after: string): string {
  return `${before ?? "no report"} to ${after}`;
}
