import { clientOf } from "../src/api/rate-limit.ts";
import type { Services } from "../src/api/services.ts";
import { arenaFeature, arenaServices } from "./arena/wiring.ts";
import { attestationFeature, attestationServices } from "./attestation/wiring.ts";
import { backtestFeature, backtestServices } from "./backtest.ts";
import { censusFeature } from "./census.ts";
import { chainFeature } from "./chain/wiring.ts";
import type { Context, Feature } from "./context.ts";
import { readMetrics } from "./metrics.ts";
import { exportServices } from "./transfer/export.ts";
import { importServices } from "./transfer/import.ts";

export const FEATURES: readonly Feature[] = [
  chainFeature,
  arenaFeature,
  censusFeature,
  backtestFeature,
  attestationFeature,
];

export function createServices(context: Context, request: Request): Services {
  const { env, db, runtime, queues, openReader, settings } = context;
  const client = clientOf(request.headers.get("cf-connecting-ip"));
  return {
    db,
    runtime,
    queues,
    openReader,
    client,
    network: settings.NETWORK,
    adminToken: settings.ADMIN_TOKEN,
    async isWithinRate(rateClass) {
      const limiter = rateClass === "rpc" ? env.RPC_RATE : env.INTENT_RATE;
      return (await limiter.limit({ key: client })).success;
    },
    async sourceHealth() {
      return (await Promise.all(FEATURES.map((feature) => feature.health?.(context) ?? []))).flat();
    },
    readMetrics: () => readMetrics(context),
    ...exportServices(context),
    ...importServices(context),
    ...backtestServices(context),
    ...arenaServices(context),
    ...attestationServices(context),
  };
}
