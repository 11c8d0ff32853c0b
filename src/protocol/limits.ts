/** Limits on every request. Each feature's own limits stand beside its schemas. */
export const REQUEST_LIMITS = {
  bodyBytes: 64 * 1024,
  jsonDepth: 16,
  /** Validation makes errors for each wrong value, and those of 64 KiB of `{}` take tens of megabytes. */
  jsonValues: 2000,
  pageSize: 100,
} as const;

/** Requests a minute from one client, by what they cost. */
export const RATE_LIMITS = { rpc: 30, intents: 120 } as const;

export type RateClass = keyof typeof RATE_LIMITS;
