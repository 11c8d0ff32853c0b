import { MINUTE_MS, SECOND_MS } from "../../src/core/time.ts";
import { type Client, type Connection, createClient } from "../../src/sdk/index.ts";
import type { LocalWorker } from "../worker/start-worker.ts";
import { ADMIN_TOKEN } from "../world/description.ts";
import type { World } from "../world/open-world.ts";

/** Far more than a slow machine needs. It only keeps a fault from hanging the demo for ever. */
export const TIMEOUT_MS = 5 * MINUTE_MS;

/** The chains and the Worker on one clock. The demo never touches the Worker's storage. */
export class LocalStack {
  readonly world: World;
  readonly worker: LocalWorker;
  readonly operator: Connection;
  readonly client: Client;
  /** Until the first jump, any time is in the future. */
  #offsetMs = Number.NEGATIVE_INFINITY;

  constructor(world: World, worker: LocalWorker) {
    this.world = world;
    this.worker = worker;
    this.operator = { url: worker.url, adminToken: ADMIN_TOKEN, timeoutMs: TIMEOUT_MS };
    this.client = createClient({ url: worker.url, timeoutMs: TIMEOUT_MS });
  }

  nowSeconds(): number {
    return Math.floor((Date.now() + this.#offsetMs) / SECOND_MS);
  }

  /** Mines up to this time, then sets the clock to it. The clock runs on, and never goes back. */
  async jumpTo(seconds: number): Promise<void> {
    await this.world.mineAt(Math.max(seconds, this.nowSeconds()));
    if (seconds <= this.nowSeconds()) return;
    await this.worker.setClock({ nowMs: seconds * SECOND_MS });
    this.#offsetMs = seconds * SECOND_MS - Date.now();
  }

  /** Lets the seasons and the attester do what is due. Any new head is mined when it returns. */
  async runArena(): Promise<void> {
    const reply = await this.worker.fetch("/__devnet/arena", { method: "POST" });
    if (!reply.ok) throw new Error(`The Arena's tasks failed: ${await reply.text()}`);
  }
}
