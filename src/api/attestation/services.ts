import type { HeadAttestation } from "../../attestation/store.ts";
import type { HealthPart } from "../../protocol/health.ts";

export interface AttestationServices {
  attesterHealth(): Promise<HealthPart>;
  headAttestations(seasonId: string): Promise<HeadAttestation[]>;
}
