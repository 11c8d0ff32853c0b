interface Timer {
  dueMs: number;
  work(): Promise<unknown>;
  settle(outcome: PromiseSettledResult<unknown>): void;
}

/** Coming to rest has a cost, so a round takes all that is due within this span. */
const ROUND_MS = 100;

/**
 * workerd fires a timer only when its event loop is idle. But it also resumes an object whose
 * promise another request settled only then, just after the timer, so one quiet turn proves nothing.
 */
const QUIET_TURNS = 2;

/**
 * What makes a seed replay. Queries, requests and sleeps wait here until all code has come to rest.
 * They are then carried out one at a time, in the order of a virtual clock.
 */
export class TimerQueue {
  /** The virtual time that has passed. It takes no real time. */
  elapsedMs = 0;
  #timers: Timer[] = [];
  #hasStirred = false;

  /** Tells of code that is still running. */
  stir(): void {
    this.#hasStirred = true;
  }

  /** `work` runs in the request that called `run`, so its result must be plain data. */
  after<T>(delayMs: number, work: () => Promise<T>): Promise<T> {
    this.stir();
    return new Promise<T>((resolve, reject) => {
      this.#timers.push({
        dueMs: this.elapsedMs + delayMs,
        work,
        settle: (outcome) =>
          outcome.status === "fulfilled" ? resolve(outcome.value as T) : reject(outcome.reason),
      });
    }).finally(() => this.stir());
  }

  sleep(milliseconds: number): Promise<void> {
    return this.after(milliseconds, async () => {});
  }

  /** Fires timers until the task has ended and none is left. */
  async run<T>(task: Promise<T>): Promise<T> {
    let hasEnded = false;
    void Promise.allSettled([task]).then(() => {
      hasEnded = true;
    });
    while (!hasEnded || this.#timers.length > 0) {
      await this.#rest();
      if (this.#timers.length > 0) await this.#fireRound();
    }
    return task;
  }

  async #rest(): Promise<void> {
    for (let quietTurns = 0; quietTurns < QUIET_TURNS; ) {
      this.#hasStirred = false;
      await scheduler.wait(0);
      quietTurns = this.#hasStirred ? 0 : quietTurns + 1;
    }
  }

  async #fireRound(): Promise<void> {
    const waiting = this.#timers.toSorted((left, right) => left.dueMs - right.dueMs);
    const untilMs = Math.min(...waiting.map(({ dueMs }) => dueMs)) + ROUND_MS;
    this.#timers = waiting.filter(({ dueMs }) => dueMs > untilMs);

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
