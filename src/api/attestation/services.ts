import type { ReportFields } from "../../attestation/statements.ts";
import type { HeadAttestation } from "../../attestation/store.ts";
import type { HealthPart } from "../../protocol/health.ts";
import type { Proof } from "../../protocol/proof.ts";

export interface AttestationServices {
  attesterHealth(): Promise<HealthPart>;
  headAttestations(seasonId: string): Promise<HeadAttestation[]>;
  /** Null when the server has no attester key. */
  signProof: ((fields: ReportFields, checkedAtMs: number) => Promise<Proof>) | null;
}
