import { defined } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import type { EndpointView } from "./budget-messages.ts";
import type { Call, CallGroup, CallQueue } from "./call-queue.ts";
import { type EndpointClient, isUntriedShortcut } from "./endpoint-client.ts";
import type { Failure } from "./failure.ts";
import type { Outcome } from "./post-batch.ts";
import { MAX_REPLY_BYTES, ReplySizes, replyLimit } from "./reply-sizes.ts";
import { nextRetryState } from "./retry.ts";

/** One HTTP request, planned. The checks come before the calls that wait on them. */
export interface Batch {
  type: "check-chain" | "check-state" | "check-head" | "send";
  endpoint: number;
  view: EndpointView;
  /** How many of the group's calls it concerns. */
  count: number;
  hasHeadCall: boolean;
  /** The calls that the endpoint will count. */
  cost: number;
  bytes: number;
  /** No other batch is sent until this one returns. */
  goesAlone: boolean;
}

/** Plans and makes single HTTP requests, and gives each call its answer or its next try. */
export class BatchSender {
  readonly #clients: readonly EndpointClient[];
  readonly #queue: CallQueue;
  readonly #runtime: Runtime;
  readonly #sizes = new ReplySizes();

  constructor(clients: readonly EndpointClient[], queue: CallQueue, runtime: Runtime) {
    this.#clients = clients;
    this.#queue = queue;
    this.#runtime = runtime;
  }

  plan(
    { calls, retry }: CallGroup,
    endpoint: number,
    view: EndpointView,
    maxCalls = Infinity,
  ): Batch {
    const client = defined(this.#clients[endpoint]);
    const { request } = defined(calls[0]);
    const room = Math.min(view.batch, retry.maxBatch, maxCalls);
    const check = { endpoint, view, hasHeadCall: false, cost: 1, bytes: 0, goesAlone: true };
    if (!view.isChainChecked) return { ...check, type: "check-chain", count: calls.length };
    if (room < 2 && !client.hasReached(request)) return { ...check, type: "check-head", count: 1 };

    const fitting = calls.slice(0, isUntriedShortcut(request, view) ? 1 : room);
    if (fitting.some((call) => client.needsStateCheck(call.request))) {
      return { ...check, type: "check-state", count: calls.length };
    }
    const { count, bytes } = this.#sizes.fit(fitting.map((call) => call.request));
    const hasHeadCall = room >= 2 && client.needsHeadCall(request);
    const cost = hasHeadCall ? count + 1 : count;
    const goesAlone = client.isTrial(request, count, view);
    return { type: "send", endpoint, view, count, hasHeadCall, cost, bytes, goesAlone };
  }

  /** `group` holds the batch's calls, already taken from the queue. */
  async send(batch: Batch, group: CallGroup): Promise<void> {
    const client = defined(this.#clients[batch.endpoint]);
    const requests = group.calls.map((call) => call.request);
    if (batch.type !== "send") {
      const checks = {
        "check-chain": () => client.checkChain(),
        "check-state": () => client.checkState(batch.view),
        "check-head": () => client.checkHead(defined(requests[0])),
      };
      const refusal = await checks[batch.type]();
      if (refusal) this.#retry(batch, group, refusal, false);
      else this.#queue.putBack(group);
      return;
    }

    const { outcomes, bytes } = await client.send(requests, batch);
    if (outcomes.every((outcome) => "answer" in outcome)) this.#sizes.record(requests, bytes);
    if (isOverPlan(batch, outcomes, bytes) && !requests[0]?.logRange) {
      this.#sizes.record(requests, 2 * replyLimit(batch.bytes));
      this.#queue.putBack(group);
    } else this.#deliver(batch, group, outcomes);
  }

  #deliver(batch: Batch, { calls, retry }: CallGroup, outcomes: readonly Outcome[]): void {
    const failed: { call: Call; failure: Failure }[] = [];
    for (const [position, call] of calls.entries()) {
      const outcome = defined(outcomes[position]);
      const { request, pending, index } = call;
      if ("answer" in outcome) pending.answer(index, () => outcome.answer);
      else if (outcome.failure.kind === "reverted" && request.onRevert) {
        pending.answer(index, () => request.onRevert?.(outcome.failure.revertData));
      } else failed.push({ call, failure: outcome.failure });
    }
    for (const alike of Map.groupBy(failed, ({ failure }) => failure.kind).values()) {
      const group = { calls: alike.map(({ call }) => call), retry };
      this.#retry(batch, group, defined(alike[0]).failure, failed.length < calls.length);
    }
  }

  #retry(batch: Batch, { calls, retry }: CallGroup, failure: Failure, isPartial: boolean): void {
    const { hasServed, throttledForMs } = defined(this.#clients[batch.endpoint]);
    const next = nextRetryState(retry, {
      endpoint: batch.endpoint,
      failure,
      batchSize: batch.type === "send" ? batch.cost : undefined,
      isPartial,
      isOptional: calls[0]?.request.onUnsupported !== undefined,
      hasServed,
      throttledForMs,
      nowMs: this.#runtime.pacingMs(),
      jitter: this.#runtime.random(),
    });
    this.#queue.putBack({ calls, retry: next });
  }
}

/** Whether our own size limit cut the reply off, so that a retry can allow a larger one. */
function isOverPlan(batch: Batch, [first]: readonly Outcome[], bytes: number): boolean {
  const isCutOff =
    bytes === 0 && first && "failure" in first && first.failure.kind === "reply-too-large";
  return Boolean(isCutOff) && replyLimit(batch.bytes) < MAX_REPLY_BYTES;
}
