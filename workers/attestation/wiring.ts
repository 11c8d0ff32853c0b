import type { AttestationServices } from "../../src/api/attestation/services.ts";
import type { Context } from "../context.ts";
import type { Feature } from "../feature.ts";

export const attestationFeature: Feature = {};

export function attestationServices(_context: Context): AttestationServices {
  return {
    attesterHealth: async () => ({ name: "attester", state: "off", detail: "No key is set." }),
  };
}
