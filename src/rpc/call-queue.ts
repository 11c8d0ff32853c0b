import type { Failure } from "./failure.ts";
import type { RpcRequest } from "./reader.ts";

/** One request of a `PendingRead`. */
export interface Call {
  request: RpcRequest<unknown>;
  pending: PendingRead;
  index: number;
}

/** One `readAll`. After a failure it waits for calls already sent, so that no answer is lost. */
export class PendingRead {
  readonly answers: unknown[];
  /** Never rejects: see `failure`. */
  readonly settled: Promise<void>;
  failure: { error: unknown } | undefined;
  readonly #onAnswer: ((answer: never, index: number) => void) | undefined;
  #unanswered: number;
  #inFlight = 0;
  #settle = () => {};

  constructor(count: number, onAnswer?: (answer: never, index: number) => void) {
    this.answers = new Array(count);
    this.#unanswered = count;
    this.#onAnswer = onAnswer;
    this.settled = new Promise((resolve) => {
      this.#settle = resolve;
    });
  }

  /** `make` and `onAnswer` are the caller's code, so what they throw is the caller's error. */
  answer(index: number, make: () => unknown): void {
    try {
      this.answers[index] = make();
      this.#onAnswer?.(this.answers[index] as never, index);
      this.#unanswered -= 1;
      this.#settleIfDone();
    } catch (error) {
      this.fail(error);
    }
  }

  fail(error: unknown): void {
    this.failure ??= { error };
    this.#settleIfDone();
  }

  onSent(): void {
    this.#inFlight += 1;
  }

  onReturned(): void {
    this.#inFlight -= 1;
    this.#settleIfDone();
  }

  #settleIfDone(): void {
    if (this.#inFlight === 0 && (this.failure || this.#unanswered === 0)) this.#settle();
  }
}

/** A group's failed attempts at one endpoint. */
export interface Attempts {
  count: number;
  failure: Failure;
  /** Infinite once the endpoint is given up. */
  retryAtMs: number;
}

export interface RetryState {
  attempts: ReadonlyMap<number, Attempts>;
  /** Calls that failed together go on in smaller batches, in case size was the cause. */
  maxBatch: number;
}

/** Calls that need the same of an endpoint and have met the same failures, so they can share a batch. */
export interface CallGroup {
  calls: Call[];
  retry: RetryState;
}

const NOT_RETRIED: RetryState = { attempts: new Map(), maxBatch: Infinity };

/** The name under which an endpoint's support for an optional request is remembered. */
export function shortcutOf({ method, params, onUnsupported }: RpcRequest<unknown>) {
  if (onUnsupported === undefined) return undefined;
  return method === "eth_call" && params.length > 2 ? "state-override" : method;
}

/** Calls waiting to be sent. Retries go first, so that a read that must fail fails early. */
export class CallQueue {
  #groups: CallGroup[] = [];

  add(calls: readonly Call[], retry = NOT_RETRIED): void {
    for (const call of calls) {
      const group = this.#groupFor(call, retry);
      if (group) group.calls.push(call);
      else this.#groups.push({ calls: [call], retry });
    }
  }

  putBack({ calls, retry }: CallGroup): void {
    const group = calls[0] && this.#groupFor(calls[0], retry);
    if (group) group.calls.unshift(...calls);
    else this.#groups.unshift({ calls, retry });
  }

  /** The next group, without the calls of reads that have already failed. */
  head(): CallGroup | undefined {
    for (let group = this.#groups[0]; group; group = this.#groups[0]) {
      group.calls = group.calls.filter((call) => !call.pending.failure);
      if (group.calls.length > 0) return group;
      this.#groups.shift();
    }
    return undefined;
  }

  get callCount(): number {
    return this.#groups.reduce((sum, group) => sum + group.calls.length, 0);
  }

  failAll(error: unknown): void {
    for (const call of this.#groups.flatMap((group) => group.calls)) call.pending.fail(error);
    this.#groups = [];
  }

  #groupFor({ request }: Call, retry: RetryState): CallGroup | undefined {
    if (request.logRange) return undefined;
    return this.#groups.find(({ calls: [other], retry: otherRetry }) => {
      if (other === undefined || other.request.logRange || otherRetry !== retry) return false;
      return shortcutOf(other.request) === shortcutOf(request);
    });
  }
}
