import { MINUTE_MS } from "../../../src/core/time.ts";
import { RATE_LIMITS, type RateClass } from "../../../src/protocol/limits.ts";
import { type Actor, reachOut } from "./actor.ts";

const LATENCY_MS = 1;

/**
 * The deployed limits, counted by virtual minutes, since Miniflare's limiters count real ones.
 * Other people behind the client's address may use up a minute's allowance.
 */
export function faultyRateLimiter(rateClass: RateClass, actor: Actor): RateLimit {
  const { platform } = actor;
  const { injector, timers, rateUses } = platform;
  const allowed = RATE_LIMITS[rateClass];
  const request = `limit ${rateClass}`;

  function count(key: string): RateLimitOutcome {
    const window = `${rateClass} ${key} ${Math.floor(platform.pacingMs / MINUTE_MS)}`;
    const isUsedUp = injector.injects("limiter:used-up", `${actor.name} ${request}`);
    const uses = (isUsedUp ? allowed : (rateUses.get(window) ?? 0)) + 1;
    rateUses.set(window, uses);
    return { success: uses <= allowed };
  }

  return {
    limit: ({ key }) =>
      reachOut(actor, request, async () => {
        if (injector.injects("limiter:error", `${actor.name} ${request}`)) {
          throw new Error("The rate limiter failed");
        }
        return timers.after(LATENCY_MS, async () => count(key));
      }),
  };
}
