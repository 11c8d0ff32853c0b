import type { RpcRequest } from "../reader.ts";

/** One request of a `Reading`. */
export interface Call {
  request: RpcRequest<unknown>;
  reading: Reading;
  index: number;
}

/** One `readAll`. After a failure it waits for calls already sent, so that no answer is lost. */
export class Reading {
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

  depart(): void {
    this.#inFlight += 1;
  }

  arrive(): void {
    this.#inFlight -= 1;
    this.#settleIfDone();
  }

  #settleIfDone(): void {
    if (this.#inFlight === 0 && (this.failure || this.#unanswered === 0)) this.#settle();
  }
}
