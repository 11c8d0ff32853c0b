import type { HeadAttestation } from "../../attestation/store.ts";
import type { Hex } from "../../core/hash.ts";
import type { HealthPart } from "../../protocol/health.ts";
import type { ReportAttestation } from "../../protocol/report.ts";

export interface AttestationServices {
  attesterHealth(): Promise<HealthPart>;
  /** Null until the report's attestation is final. */
  reportAttestation(reportHash: Hex): Promise<ReportAttestation | null>;
  headAttestations(seasonId: string): Promise<HeadAttestation[]>;
}
