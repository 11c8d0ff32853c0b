/**
 * An outside source could not answer, so nothing may be concluded and the work is tried again.
 * The message is shown to users: it names the cause, and never an endpoint's URL.
 */
export class UnavailableError extends Error {
  override name = "UnavailableError";
  /** Which source, such as `rpc:base`, `sourcify` or `list:ofac`. */
  readonly source: string;

  constructor(source: string, message: string, options?: ErrorOptions) {
    super(withoutUrls(message), options);
    this.source = source;
  }
}

/** The work may spend no more for now. Nothing is wrong: it saves its progress and goes on later. */
export class BudgetSpentError extends Error {
  override name = "BudgetSpentError";
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** The subject is past a stated limit, so trying again would end the same way. The message is shown to users. */
export class OverLimitError extends Error {
  override name = "OverLimitError";
}

/** For bugs only. Expected refusals are returned as values. */
export function assert(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`Assertion failed: ${message}`);
}

/** Narrows a value that the surrounding logic guarantees, such as an element within bounds. */
export function defined<T>(value: T | null | undefined, what = "a value"): T {
  assert(value !== undefined && value !== null, `expected ${what}`);
  return value;
}

/** Endpoint URLs hold API keys. */
export function withoutUrls(text: string): string {
  return text.replace(/\b(?:https?|wss?):\/\/[^\s"'<>]+/gi, "<url>");
}

/** One line about any thrown value, safe to log. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return withoutUrls(String(error));
  // drizzle's own message is the SQL with its parameters; the cause says what went wrong.
  if (error.message.startsWith("Failed query")) return describeError(error.cause ?? "query failed");
  return withoutUrls(error.message.split("\n", 1)[0] ?? error.name);
}
