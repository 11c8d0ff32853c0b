import { BudgetSpentError, describeError, UnavailableError } from "../../core/errors.ts";
import type { Runtime } from "../../core/runtime.ts";
import { type Problem, ProblemError, problem } from "../../protocol/problem.ts";
import { isTransientD1Error } from "../../storage/database.ts";

/** What a caller may know of an error. A bug's details go to the log alone. */
export function toProblem(error: unknown, runtime: Runtime): Problem {
  if (error instanceof ProblemError) return error.problem;
  if (error instanceof UnavailableError || error instanceof BudgetSpentError) {
    return problem("unavailable", error.message, { retryAfterSeconds: 60 });
  }
  if (isTransientD1Error(error)) {
    runtime.log("warn", "database-unavailable", { error: describeError(error) });
    const detail = "The database is restarting. Send the same request again.";
    return problem("unavailable", detail, { retryAfterSeconds: 1 });
  }
  const reference = runtime.randomId();
  runtime.log("error", "request-failed", { reference, error: describeError(error) });
  const detail = `The server failed. Try again, or give the operator this reference: ${reference}`;
  return problem("internal", detail);
}

export function problemResponse(refusal: Problem): Response {
  const headers = new Headers({ "content-type": "application/problem+json" });
  if (refusal.retryAfterSeconds !== undefined) {
    headers.set("retry-after", String(refusal.retryAfterSeconds));
  }
  if (refusal.code === "unauthorized") headers.set("www-authenticate", "Bearer");
  return new Response(JSON.stringify(refusal), { status: refusal.status, headers });
}
