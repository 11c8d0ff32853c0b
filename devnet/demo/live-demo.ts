import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../../src/core/errors.ts";
import { DAY_SECONDS, isoTime, SECOND_MS } from "../../src/core/time.ts";
import type { ChainClient } from "../chain/client.ts";
import { playUntil } from "./seasons.ts";
import type { Stage } from "./stage.ts";
import { withGradingPaused } from "./wallets.ts";

const TICK_MS = 2 * SECOND_MS;
const CRON_EVERY_SECONDS = 60;
/** anvil keeps every block's state in memory, so an idle chain gets few blocks. */
const IDLE_BLOCK_EVERY_SECONDS = 300;

/** Keeps a started demo going as time passes, and plays days forward on request. */
export class LiveDemo {
  readonly #stage: Stage;
  /** Ticks and advances take turns, since both move the chain. */
  #turn: Promise<unknown> = Promise.resolve();
  #cronAtSeconds = 0;
  #minedAtSeconds = 0;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  async run(onError: (message: string) => void): Promise<never> {
    for (;;) {
      await this.#inTurn(() => this.#tick()).catch((error) => onError(describeError(error)));
      await sleep(TICK_MS);
    }
  }

  advance(days: number, say: (line: string) => void): Promise<void> {
    return this.#inTurn(() => advance(this.#stage, days, say));
  }

  async #tick(): Promise<void> {
    const { world, worker } = this.#stage;
    const now = this.#stage.nowSeconds();
    const pending = await Promise.all([world.chains.base, world.chains.ethereum].map(hasPending));
    if (pending.includes(true) || now - this.#minedAtSeconds >= IDLE_BLOCK_EVERY_SECONDS) {
      this.#minedAtSeconds = now;
      await world.mineAt(now);
    } else await world.playUntil(now);

    if (now - this.#cronAtSeconds < CRON_EVERY_SECONDS) return;
    this.#cronAtSeconds = now;
    await worker.cron();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => {});
    return done;
  }
}

/** Plays each day's deadline and close. Wallets are graded again afterwards, in the background. */
async function advance(stage: Stage, days: number, say: (line: string) => void) {
  const startSeconds = stage.nowSeconds();
  const endSeconds = startSeconds + Math.round(days * DAY_SECONDS);
  await withGradingPaused(stage, async () => {
    for (let day = 1; day <= Math.ceil(days); day++) {
      const seconds = Math.min(startSeconds + day * DAY_SECONDS, endSeconds);
      await playUntil(stage, seconds);
      say(`Day ${day} of ${Math.ceil(days)}: it is ${isoTime(seconds * SECOND_MS)}`);
    }
  });
  await stage.worker.cron();
  for (const { id, status } of (await stage.client.listSeasons()).items) {
    say(`Season ${id} is ${status}: ${stage.worker.url}/arena/${id}`);
  }
}

async function hasPending(chain: ChainClient): Promise<boolean> {
  return Number((await chain.rpc<{ pending: string }>("txpool_status")).pending) > 0;
}
