import { MINUTE_MS, SECOND_MS } from "../../src/core/time.ts";
import { type Client, type Connection, createClient } from "../../src/sdk/index.ts";
import type { LocalWorker } from "../worker/start-worker.ts";
import { ADMIN_TOKEN } from "../world/description.ts";
import type { World } from "../world/open-world.ts";

/** Far more than a slow machine needs. It only keeps a fault from hanging the demo for ever. */
export const PATIENCE_MS = 5 * MINUTE_MS;

/** The chains and the Worker on one clock. The demo reaches the Worker only through its routes. */
export class Stage {
  readonly world: World;
  readonly worker: LocalWorker;
  readonly operator: Connection;
  readonly client: Client;
  #offsetMs = 0;

  constructor(world: World, worker: LocalWorker) {
    this.world = world;
    this.worker = worker;
    this.operator = { url: worker.url, adminToken: ADMIN_TOKEN, timeoutMs: PATIENCE_MS };
    this.client = createClient({ url: worker.url, timeoutMs: PATIENCE_MS });
  }

  nowSeconds(): number {
    return Math.floor((Date.now() + this.#offsetMs) / SECOND_MS);
  }

  /** Mines up to this time, then sets the clock to it. The clock runs on from there. */
  async jumpTo(seconds: number): Promise<void> {
    await this.world.mineAt(seconds);
    await this.worker.setClock({ nowMs: seconds * SECOND_MS });
    this.#offsetMs = seconds * SECOND_MS - Date.now();
  }
}
