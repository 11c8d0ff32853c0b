import type { HealthPart } from "../../protocol/health.ts";

export interface AttestationServices {
  attesterHealth(): Promise<HealthPart>;
}
