import type { Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { type ChainClient, readHead } from "../chain/client.ts";
import { type MinedBlock, mineBlock, type Transaction } from "../chain/mine.ts";

export interface PlannedBlock {
  seconds: number;
  transactions: Transaction[];
}

/** What a receipt says of a transaction that the timeline mined. */
export interface SentTransaction {
  hash: Hex;
  to: Address | null;
  blockNumber: number;
  seconds: number;
  failed: boolean;
  gasUsed: number;
  gasPriceWei: number;
}

/** The blocks that are planned around a span of time. Those outside it are ignored. */
export type Plan = (afterSeconds: number, untilSeconds: number) => PlannedBlock[];

/** Mines a plan in order of time, as far as it is asked to. */
export class Timeline {
  /** By sender, oldest first. */
  readonly sent: Record<Address, SentTransaction[]> = {};
  readonly #chain: ChainClient;
  readonly #plan: Plan;
  #playedSeconds: number;

  constructor(chain: ChainClient, plan: Plan, startSeconds: number) {
    this.#chain = chain;
    this.#plan = plan;
    this.#playedSeconds = startSeconds;
  }

  async playUntil(untilSeconds: number): Promise<void> {
    const due = this.#plan(this.#playedSeconds, untilSeconds)
      .filter(({ seconds }) => seconds > this.#playedSeconds && seconds <= untilSeconds)
      .sort((a, b) => a.seconds - b.seconds);
    this.#playedSeconds = Math.max(this.#playedSeconds, untilSeconds);
    if (due.length === 0) return;

    // Anyone may have mined on the demo's chain meanwhile, and time cannot run backwards.
    const head = await readHead(this.#chain);
    for (const { seconds, transactions } of due) {
      this.#record(await mineBlock(this.#chain, transactions, Math.max(seconds, head.seconds)));
    }
  }

  /** Plays up to this time and mines a block at it, with whatever others have sent. */
  async mineAt(seconds: number): Promise<void> {
    await this.playUntil(seconds);
    if ((await readHead(this.#chain)).seconds < seconds) await mineBlock(this.#chain, [], seconds);
  }

  #record({ number, seconds, receipts }: MinedBlock): void {
    for (const { from, to, transactionHash, status, gasUsed, effectiveGasPrice } of receipts) {
      this.sent[from] ??= [];
      this.sent[from].push({
        hash: transactionHash,
        to,
        blockNumber: number,
        seconds,
        failed: status !== "0x1",
        gasUsed: Number(gasUsed),
        gasPriceWei: Number(effectiveGasPrice),
      });
    }
  }
}
