import { UnavailableError } from "../core/errors.ts";

/** Why work failed, for anyone to read. A bug's own words may hold anything, so only the log has them. */
export function publicCause(error: unknown): string {
  return error instanceof UnavailableError ? error.message : "An internal error. The log names it.";
}
