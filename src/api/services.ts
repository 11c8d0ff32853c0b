import type { HealthPart } from "../protocol/health.ts";
import type { ArenaServices } from "./arena/services.ts";
import type { AttestationServices } from "./attestation/services.ts";
import type { BacktestServices } from "./backtest/services.ts";
import type { BaseServices } from "./base-services.ts";
import type { Metric } from "./service/metrics.ts";
import type { TransferServices } from "./service/transfer.ts";

export interface Services
  extends BaseServices,
    ArenaServices,
    AttestationServices,
    BacktestServices,
    TransferServices {
  readMetrics(): Promise<Metric[]>;
  sourceHealth(): Promise<HealthPart[]>;
}
