import { RATE_LIMITS, type RateClass } from "../protocol/limits.ts";
import { refuse } from "../protocol/problem.ts";
import type { BaseServices } from "./base-services.ts";

const COUNTED: Record<RateClass, string> = {
  rpc: "requests that read the chain",
  intents: "intents",
};

/** Operations call this, rather than routes, so that HTTP, MCP and pages share one allowance. */
export async function spendRate(services: BaseServices, rateClass: RateClass): Promise<void> {
  if (await services.isWithinRate(rateClass)) return;
  const detail = `A client may send ${RATE_LIMITS[rateClass]} ${COUNTED[rateClass]} a minute. Wait, then try again.`;
  refuse("rate-limited", detail, { retryAfterSeconds: 60 });
}
