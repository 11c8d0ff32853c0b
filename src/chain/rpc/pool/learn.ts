import { defined } from "../../../core/errors.ts";
import type { EndpointView, LearnedLimits } from "../budget/types.ts";
import type { RpcRequest } from "../reader.ts";
import type { Failure, FailureKind } from "./failure.ts";
import { shortcutOf } from "./parcel.ts";
import type { Outcome } from "./post-batch.ts";
import { logSpanOf, stateBlockOf } from "./route.ts";

/** From an endpoint that has never served a shortcut, these all mean that it does not offer it. */
const DECLINES: readonly FailureKind[] = ["unsupported", "rejected", "wrong-reply", "lagging"];

/** What one batch's outcomes show about an endpoint's limits, if anything new. */
export function learnFrom(
  requests: readonly RpcRequest<unknown>[],
  outcomes: readonly Outcome[],
  view: EndpointView,
): LearnedLimits | undefined {
  const learned: LearnedLimits = {};
  for (const [index, outcome] of outcomes.entries()) {
    const request = defined(requests[index]);
    const refusal = "failure" in outcome ? outcome.failure : undefined;
    if (refusal?.kind === "batch-too-large" && requests.length > 1) {
      learned.batch = limitBelow(requests.length, refusal);
    }
    if (refusal?.kind === "log-range" && request.logRange) {
      learned.logs = limitBelow(logSpanOf(request), refusal);
    }
    const block = refusal?.kind === "pruned" ? stateBlockOf(request) : undefined;
    if (block !== undefined && block > (learned.lacksStateAt ?? view.lacksStateAt ?? -1)) {
      learned.lacksStateAt = block;
    }
    const shortcut = shortcutOf(request);
    if (shortcut === undefined) continue;
    const known = view.shortcuts?.[shortcut];
    const isOffered = supportShown(refusal, known);
    if (isOffered !== undefined && isOffered !== known)
      learned.shortcuts = { [shortcut]: isOffered };
  }
  const served = servedBeforeCut(outcomes);
  if (served !== undefined) learned.batch = served;
  return Object.keys(learned).length > 0 ? learned : undefined;
}

/** A named limit is believed only if what was refused is above it. */
function limitBelow(refused: number, { namedLimit = Infinity }: Failure): number {
  return namedLimit < refused ? namedLimit : Math.floor(refused / 2);
}

function supportShown(refusal: Failure | undefined, known: boolean | undefined) {
  if (refusal === undefined) return true;
  if (refusal.kind === "unsupported") return false;
  return known === undefined && DECLINES.includes(refusal.kind) ? false : known;
}

/** Some endpoints answer a batch up to their limit and drop the rest without a word. */
function servedBeforeCut(outcomes: readonly Outcome[]): number | undefined {
  const served = outcomes.findIndex((outcome) => "failure" in outcome);
  if (served < 2 || 2 * served > outcomes.length) return undefined;
  const isDropped = (outcome: Outcome) =>
    "failure" in outcome && outcome.failure.kind === "left-out";
  return outcomes.slice(served).every(isDropped) ? served : undefined;
}
