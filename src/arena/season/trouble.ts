import { BudgetSpentError } from "../../core/errors.ts";
import { publicCause } from "../../jobs/public-cause.ts";
import { ProblemError } from "../../protocol/problem.ts";

/** Why a stage of a season's work failed, in words that the public health page may show. */
export function describeTrouble(stage: string, error: unknown): string {
  const isForUsers = error instanceof ProblemError || error instanceof BudgetSpentError;
  return `Could not ${stage}: ${isForUsers ? error.message : publicCause(error)}`;
}
