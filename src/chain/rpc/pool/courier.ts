import { defined } from "../../../core/errors.ts";
import type { Runtime } from "../../../core/runtime.ts";
import type { EndpointView } from "../budget/types.ts";
import { type EndpointClient, isUntriedShortcut } from "./endpoint-client.ts";
import type { Failure } from "./failure.ts";
import type { Parcel, ParcelQueue } from "./parcel.ts";
import type { Outcome } from "./post-batch.ts";
import type { Call } from "./reading.ts";
import { MAX_REPLY_BYTES, ReplySizes, replyLimit } from "./reply-sizes.ts";
import { afterSetback } from "./retry.ts";

/** One HTTP request, planned. The two checks come before the calls that wait on them. */
export interface Trip {
  type: "check-chain" | "check-head" | "send";
  endpoint: number;
  view: EndpointView;
  /** How many of the parcel's calls it concerns. */
  count: number;
  hasWitness: boolean;
  /** The calls that the endpoint will count. */
  cost: number;
  bytes: number;
  /** Nothing else leaves until it is back. */
  goesAlone: boolean;
}

/** Plans and makes single HTTP requests, and gives each call its answer or its next try. */
export class Courier {
  readonly #clients: readonly EndpointClient[];
  readonly #queue: ParcelQueue;
  readonly #runtime: Runtime;
  readonly #sizes = new ReplySizes();

  constructor(clients: readonly EndpointClient[], queue: ParcelQueue, runtime: Runtime) {
    this.#clients = clients;
    this.#queue = queue;
    this.#runtime = runtime;
  }

  plan({ calls, past }: Parcel, endpoint: number, view: EndpointView, maxCalls = Infinity): Trip {
    const client = defined(this.#clients[endpoint]);
    const { request } = defined(calls[0]);
    const room = Math.min(view.batch, past.maxBatch, maxCalls);
    const check = { endpoint, view, hasWitness: false, cost: 1, bytes: 0, goesAlone: true };
    if (!view.isChainChecked) return { ...check, type: "check-chain", count: calls.length };
    if (room < 2 && !client.hasReached(request)) return { ...check, type: "check-head", count: 1 };

    const batch = calls.slice(0, isUntriedShortcut(request, view) ? 1 : room);
    const { count, bytes } = this.#sizes.fit(batch.map((call) => call.request));
    const hasWitness = room >= 2 && client.wantsWitness(request);
    const cost = hasWitness ? count + 1 : count;
    const goesAlone = client.isTrial(request, count, view);
    return { type: "send", endpoint, view, count, hasWitness, cost, bytes, goesAlone };
  }

  /** `batch` holds the trip's calls, already taken from the queue. */
  async carry(trip: Trip, batch: Parcel): Promise<void> {
    const client = defined(this.#clients[trip.endpoint]);
    const requests = batch.calls.map((call) => call.request);
    if (trip.type !== "send") {
      const isChainCheck = trip.type === "check-chain";
      const refusal = await (isChainCheck
        ? client.checkChain()
        : client.checkHead(defined(requests[0])));
      if (refusal) this.#retry(trip, batch, refusal, false);
      else this.#queue.putBack(batch);
      return;
    }

    const { outcomes, bytes } = await client.send(requests, trip);
    if (outcomes.every((outcome) => "answer" in outcome)) this.#sizes.record(requests, bytes);
    if (isOverPlan(trip, outcomes, bytes) && !requests[0]?.logRange) {
      this.#sizes.record(requests, 2 * replyLimit(trip.bytes));
      this.#queue.putBack(batch);
    } else this.#deliver(trip, batch, outcomes);
  }

  #deliver(trip: Trip, { calls, past }: Parcel, outcomes: readonly Outcome[]): void {
    const failed: { call: Call; failure: Failure }[] = [];
    for (const [position, call] of calls.entries()) {
      const outcome = defined(outcomes[position]);
      const { request, reading, index } = call;
      if ("answer" in outcome) reading.answer(index, () => outcome.answer);
      else if (outcome.failure.kind === "reverted" && request.onRevert) {
        reading.answer(index, () => request.onRevert?.(outcome.failure.revertData));
      } else failed.push({ call, failure: outcome.failure });
    }
    for (const alike of Map.groupBy(failed, ({ failure }) => failure.kind).values()) {
      const parcel = { calls: alike.map(({ call }) => call), past };
      this.#retry(trip, parcel, defined(alike[0]).failure, failed.length < calls.length);
    }
  }

  #retry(trip: Trip, { calls, past }: Parcel, failure: Failure, isPartial: boolean): void {
    const { hasServed, throttledForMs } = defined(this.#clients[trip.endpoint]);
    const next = afterSetback(past, {
      endpoint: trip.endpoint,
      failure,
      batchSize: trip.type === "send" ? trip.cost : undefined,
      isPartial,
      isOptional: calls[0]?.request.onUnsupported !== undefined,
      hasServed,
      throttledForMs,
      nowMs: this.#runtime.pacingMs(),
      jitter: this.#runtime.random(),
    });
    this.#queue.putBack({ calls, past: next });
  }
}

/** We cut the reply off ourselves, and can plan for a larger one. */
function isOverPlan(trip: Trip, [first]: readonly Outcome[], bytes: number): boolean {
  const isCutOff =
    bytes === 0 && first && "failure" in first && first.failure.kind === "reply-too-large";
  return Boolean(isCutOff) && replyLimit(trip.bytes) < MAX_REPLY_BYTES;
}
