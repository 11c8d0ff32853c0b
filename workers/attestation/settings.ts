import { parseEther } from "viem";
import * as z from "zod";
import { attesterKeySchema } from "../../src/attestation/signer.ts";
import { integerSetting } from "../setting-types.ts";

export const attestationSettings = {
  ATTESTER_KEY: attesterKeySchema.optional().meta({
    description: "Secret. The private key that attests on Sepolia. Without it, attestation is off",
  }),
  ATTESTER_DAILY_GAS: integerSetting(200_000_000).meta({
    description: "Gas that reports may use in a UTC day. Seasons' heads are not counted",
  }),
  ATTESTER_MAX_FEE_GWEI: integerSetting(50, 1).meta({
    description: "The most that reports offer for a unit of gas. Seasons' heads may offer more",
  }),
  ATTESTER_RESERVE_ETH: z.coerce
    .string()
    .regex(/^\d+(\.\d{1,18})?$/, "must be an amount of ETH, such as 0.1")
    .default("0.1")
    .transform((text) => parseEther(text))
    .meta({ description: "The Sepolia ETH that reports leave for seasons' heads" }),
};
