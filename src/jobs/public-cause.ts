import { OverLimitError, UnavailableError } from "../core/errors.ts";
import { counted } from "../core/text.ts";

/**
 * A failure's cause, safe to publish. An unexpected error's message may hold anything, so it is
 * only logged.
 */
export function publicCause(error: unknown): string {
  const isPublic = error instanceof UnavailableError || error instanceof OverLimitError;
  return isPublic ? error.message : "An internal error. The log names it.";
}

export function describeSpentShare(clientDailyCalls: number): string {
  return `A client's jobs may make ${counted(clientDailyCalls, "RPC call")} a day, and those are spent. What was read is kept: ask again after 00:00 UTC.`;
}
