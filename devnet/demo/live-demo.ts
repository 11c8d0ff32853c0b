import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../../src/core/errors.ts";
import { SECOND_MS } from "../../src/core/time.ts";
import type { ChainClient } from "../chain/client.ts";
import { advanceDays } from "./advance-days.ts";
import type { LocalStack } from "./local-stack.ts";

const TICK_MS = 2 * SECOND_MS;
const CRON_EVERY_SECONDS = 60;
/** anvil keeps every block's state in memory, so an idle chain gets few blocks. */
const IDLE_BLOCK_EVERY_SECONDS = 300;
/** This many in a row mean that a chain or the Worker has ended, and neither comes back. */
const MAX_FAILED_TICKS = 5;

/** Keeps a started demo going as time passes, and plays days forward on request. */
export class LiveDemo {
  readonly #stack: LocalStack;
  /** Ticks and advances take turns, since both move the chain. */
  #turn: Promise<unknown> = Promise.resolve();
  #cronAtSeconds: number;
  #minedAtSeconds: number;

  constructor(stack: LocalStack) {
    this.#stack = stack;
    this.#cronAtSeconds = stack.nowSeconds();
    this.#minedAtSeconds = stack.nowSeconds();
  }

  /** Ends only by throwing. */
  async run(pause: (ms: number) => Promise<unknown> = sleep): Promise<never> {
    for (let failures = 0; ; await pause(TICK_MS)) {
      try {
        await this.#inTurn(() => this.#tick());
        failures = 0;
      } catch (error) {
        if (++failures < MAX_FAILED_TICKS) continue;
        throw new Error(`A chain or the Worker has stopped answering: ${describeError(error)}`);
      }
    }
  }

  advance(days: number, say: (line: string) => void): Promise<void> {
    return this.#inTurn(() => advanceDays(this.#stack, days, say));
  }

  async #tick(): Promise<void> {
    const { world, worker } = this.#stack;
    const now = this.#stack.nowSeconds();
    const { base, ethereum } = world.chains;
    const pending = await Promise.all([base, ethereum].map(hasPendingTransactions));
    if (pending.includes(true) || now - this.#minedAtSeconds >= IDLE_BLOCK_EVERY_SECONDS) {
      await world.mineAt(now);
      this.#minedAtSeconds = now;
    } else await world.playUntil(now);

    if (now - this.#cronAtSeconds < CRON_EVERY_SECONDS) return;
    await worker.cron();
    this.#cronAtSeconds = now;
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}

async function hasPendingTransactions(chain: ChainClient): Promise<boolean> {
  return Number((await chain.rpc<{ pending: string }>("txpool_status")).pending) > 0;
}
