// The operator, the entrants and a visitor. They use the public routes, and only repeat a request
// when its reply tells them to.

import { type SignedIntent, signIntent } from "../../../src/arena/agent.ts";
import { defined } from "../../../src/core/errors.ts";
import type { Hex } from "../../../src/core/hash.ts";
import { createSeasonRoute } from "../../../src/protocol/arena/admin-routes.ts";
import { callRoute } from "../../../src/sdk/call-route.ts";
import { ApiError, importKey, type Receipt } from "../../../src/sdk/index.ts";
import { keyOf } from "../../chain/accounts.ts";
import type { Harness } from "../harness.ts";
import { dateOf } from "./calendar.ts";
import { type MomentEvent, SEASON_DAYS } from "./moments.ts";
import { WALLETS } from "./wallets.ts";

export const SEASON_ID = "storm";

/** Repeats a request until it gets an answer or a refusal that is final. */
export type Retry = <T>(request: () => Promise<T>) => Promise<T>;

export class People {
  readonly receipts: Receipt[] = [];
  readonly #harness: Harness;
  readonly #retry: Retry;
  readonly #sent: { intent: SignedIntent; receipt: Receipt }[] = [];
  #manifestHash: Hex | undefined;
  #sequence = 0;
  #hasBaseline = false;

  constructor(harness: Harness, retry: Retry) {
    this.#harness = harness;
    this.#retry = retry;
  }

  async act(event: MomentEvent | undefined): Promise<void> {
    const { client } = this.#harness;
    if (event === "announce") await this.#announce();
    if (event === "announce" || event === "reorg") {
      await this.#retry(() => client.requestGrade(WALLETS.stranger));
    }
    if (event === "enter") {
      await this.#submit("rotator", 1, { GOLD: 2000 });
      await this.#submit("rotator", 1, { WETH: 3500, BRETT: 1000 });
      await this.#submit("holder", 1, { cbBTC: 3000, GOLD: 3000 });
      await this.#submit("abstainer", 1, {});
    }
    if (event === "be-late") await this.#beLate();
    if (event === "rebalance") await this.#submit("rotator", 2, { BRETT: 3500 });
    if (event === "return") await this.#submit("rotator", 5, { cbBTC: 2500, WETH: 500 });
    if (event === "ask-diff") await this.#retry(() => client.checkDiff(WALLETS.drifter));
    else await this.#seekBaseline();
  }

  async #announce(): Promise<void> {
    const { operator, client, chains } = this.#harness;
    const body = { id: SEASON_ID, days: SEASON_DAYS, autoRenew: true, universe: chains.universe };
    // An earlier try may have made the season, and lost its reply.
    await this.#retry(() => callRoute(operator, createSeasonRoute, { body })).catch(
      allow("conflict"),
    );
    this.#manifestHash = (await this.#retry(() => client.getSeason(SEASON_ID))).manifestHash;
  }

  async #submit(name: string, day: number, weights: Record<string, number>): Promise<void> {
    this.#sequence += 1;
    const intent = await signIntent(await importKey(keyOf(name)), {
      manifestHash: defined(this.#manifestHash),
      session: dateOf(day),
      sequence: this.#sequence,
      name,
      allocations: Object.entries(weights).map(([instrumentId, weightBps]) => ({
        instrumentId,
        weightBps,
        thesis: `${instrumentId} is held to give the ledger some work.`,
      })),
      declined: "Whatever is not listed above.",
      blindSpots: "It never looks at a price.",
    });
    const receipt = await this.#send(intent);
    this.receipts.push(receipt);
    this.#sent.push({ intent, receipt });
  }

  /** At the deadline a new intent is refused, and a repeat still gets its first receipt. */
  async #beLate(): Promise<void> {
    const { intent, receipt } = defined(this.#sent.at(-1));
    await this.#submit("holder", 1, { WETH: 2000 }).then(() => {
      throw new Error("An intent was accepted at its deadline.");
    }, allow("late"));
    if ((await this.#send(intent)).signature !== receipt.signature) {
      throw new Error("A repeated intent got another receipt.");
    }
  }

  #send(intent: SignedIntent): Promise<Receipt> {
    return this.#retry(() => this.#harness.client.submitIntent(SEASON_ID, intent));
  }

  /** A diff runs only on request, and one that could not be read says to try again later. */
  async #seekBaseline(): Promise<void> {
    const { client } = this.#harness;
    if (this.#hasBaseline) return;
    const last = await this.#retry(() => client.getDiff(WALLETS.drifter)).catch(allow("not-found"));
    this.#hasBaseline = Boolean(last && "baseline" in last && last.baseline);
    if (!this.#hasBaseline) await this.#retry(() => client.checkDiff(WALLETS.drifter));
  }
}

function allow(code: ApiError["code"]) {
  return (error: unknown): undefined => {
    if (!(error instanceof ApiError) || error.code !== code) throw error;
  };
}
