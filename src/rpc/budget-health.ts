import { counted } from "../core/text.ts";
import { HOUR_MS, MINUTE_MS } from "../core/time.ts";
import type { HealthPart } from "../protocol/health.ts";
import { DAILY_SHARE, type SavedBudget } from "./budget.ts";
import type { Endpoint } from "./endpoint.ts";
import { type EndpointState, rateOf } from "./endpoint-state.ts";
import { rpcSource } from "./reader.ts";

/** Shorter outages are common, and jobs outlast them. */
const FAILING_AFTER_MS = 15 * MINUTE_MS;

/**
 * A fallback endpoint is not called while a better one works, so its outage must expire by time.
 */
const OUTAGE_COUNTS_FOR_MS = HOUR_MS;

export interface BudgetHealthInput {
  chainId: number;
  endpoints: readonly Endpoint[];
  dailyCalls: number;
  saved: SavedBudget;
  pacingMs: number;
}

export function budgetHealth(input: BudgetHealthInput): HealthPart {
  const { endpoints, dailyCalls, saved, pacingMs } = input;
  const name = rpcSource(input.chainId);
  if (endpoints.length === 0) return { name, state: "off", detail: "No endpoint is set." };

  const states = endpoints.map(({ id }) => saved.endpoints[id] ?? {});
  const notes = endpoints.flatMap((endpoint, index) => {
    const note = describeEndpoint(states[index] ?? {}, endpoint, pacingMs);
    return note ? [`Endpoint ${index + 1} ${note}.`] : [];
  });
  const isBacklogStopped = saved.callsToday >= Math.floor(DAILY_SHARE.backlog * dailyCalls);
  const spending = `${counted(saved.callsToday, "call")} today, of ${dailyCalls.toLocaleString("en-US")}`;
  const isDaySpent = saved.callsToday >= dailyCalls;
  const waiting = isDaySpent ? "every grade and diff" : "the backlog";
  const stop = isBacklogStopped ? `; ${waiting} waits for 00:00 UTC` : "";
  const detail = [`${spending}${stop}.`, ...notes].join(" ");

  const troubledForMs = states.map((state) => pacingMs - troubleStart(state));
  if (isDaySpent || troubledForMs.every((ms) => ms > FAILING_AFTER_MS))
    return { name, state: "failing", detail };
  const isDegraded = isBacklogStopped || states.some((state) => isLatelyDown(state, pacingMs));
  return { name, state: isDegraded ? "degraded" : "ok", detail };
}

function isLatelyDown({ outage }: EndpointState, pacingMs: number): boolean {
  return outage !== undefined && pacingMs - outage.untilMs < OUTAGE_COUNTS_FOR_MS;
}

function troubleStart({ outage, throttling }: EndpointState): number {
  // A single refusal does not count as lasting throttling.
  const throttledSinceMs = throttling && throttling.count > 1 ? throttling.sinceMs : Infinity;
  return Math.min(outage?.sinceMs ?? Infinity, throttledSinceMs);
}

function describeEndpoint(state: EndpointState, endpoint: Endpoint, pacingMs: number) {
  if (state.outage) {
    const { cause } = state.outage;
    return isLatelyDown(state, pacingMs) ? cause : `${cause} when it was last asked`;
  }
  if (state.throttling) return "is rate limiting";
  const rate = rateOf(state, endpoint.limits);
  return rate === undefined ? undefined : `is paced at ${Number(rate.toFixed(1))} calls a second`;
}
