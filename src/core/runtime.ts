export type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

type LogLevel = "info" | "warn" | "error";
type LogFields = Record<string, string | number | boolean | null | undefined>;

/** Everything that differs between two runs of the same code. Entry points pass it in. */
export interface Runtime {
  /** Calendar time in epoch milliseconds: deadlines, leases and timestamps. */
  now(): number;
  /** A clock that always runs at real speed, for rates and time-outs. Only differences count. */
  pacingMs(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Uniform in [0, 1), for jitter. */
  random(): number;
  /** A UUID that nobody can guess. */
  randomId(): string;
  fetch: Fetch;
  /** Starts a request once a connection is free, so that its time-out does not count the wait. */
  withConnection<T>(request: () => Promise<T>): Promise<T>;
  log(level: LogLevel, event: string, fields?: LogFields): void;
}

export const systemRuntime: Runtime = {
  now: () => Date.now(),
  pacingMs: () => Date.now(),
  sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
  random: () => Math.random(),
  randomId: () => crypto.randomUUID(),
  // workerd refuses a `fetch` that is called as another object's method.
  fetch: (url, init) => fetch(url, init),
  withConnection: (request) => request(),
  log: (level, event, fields) => console[level](JSON.stringify({ level, event, ...fields })),
};
