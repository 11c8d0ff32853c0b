interface Timer {
  dueMs: number;
  work(): Promise<unknown>;
  settle(outcome: PromiseSettledResult<unknown>): void;
}

/** Each round costs a real millisecond, so it takes all that is due within this span. */
const ROUND_MS = 100;

/**
 * What makes a seed replay. Queries, requests and sleeps wait here until all code has come to rest.
 * They are then carried out one at a time, in the order of a virtual clock.
 */
export class TimerQueue {
  /** The virtual time that has passed. It takes no real time. */
  elapsedMs = 0;
  #appointments: Timer[] = [];
  #hasStirred = false;

  /** Tells of code that is still running. */
  stir(): void {
    this.#hasStirred = true;
  }

  /** `work` runs in the request that called `run`, so its result must be plain data. */
  after<T>(delayMs: number, work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#appointments.push({
        dueMs: this.elapsedMs + delayMs,
        work,
        settle: (outcome) =>
          outcome.status === "fulfilled" ? resolve(outcome.value as T) : reject(outcome.reason),
      });
    });
  }

  sleep(milliseconds: number): Promise<void> {
    return this.after(milliseconds, async () => {});
  }

  /** Keeps appointments until the task has ended and none is left. */
  async run<T>(task: Promise<T>): Promise<T> {
    let hasEnded = false;
    void Promise.allSettled([task]).then(() => {
      hasEnded = true;
    });
    while (!hasEnded || this.#appointments.length > 0) {
      await this.#rest();
      if (this.#appointments.length > 0) await this.#keepRound();
    }
    return task;
  }

  /** workerd fires a timer only when its one event loop is idle, or while an object commits. */
  async #rest(): Promise<void> {
    do {
      this.#hasStirred = false;
      await scheduler.wait(0);
    } while (this.#hasStirred);
  }

  async #keepRound(): Promise<void> {
    const waiting = this.#appointments.toSorted((left, right) => left.dueMs - right.dueMs);
    const untilMs = Math.min(...waiting.map(({ dueMs }) => dueMs)) + ROUND_MS;
    this.#appointments = waiting.filter(({ dueMs }) => dueMs > untilMs);

    const answers: (() => void)[] = [];
    for (const { dueMs, work, settle } of waiting.filter(({ dueMs }) => dueMs <= untilMs)) {
      this.elapsedMs = dueMs;
      const [outcome] = await Promise.allSettled([work()]);
      answers.push(() => settle(outcome));
    }
    // Only now, since code that ran beside the work would race the sockets.
    for (const answer of answers) answer();
  }
}
