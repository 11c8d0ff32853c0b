import { parseEther } from "viem";
import * as z from "zod";
import { attesterKeySchema } from "../../src/attestation/signer.ts";
import { integerSetting } from "../setting-types.ts";

export const attestationSettings = {
  ATTESTER_KEY: attesterKeySchema.optional(),
  ATTESTER_DAILY_GAS: integerSetting(200_000_000),
  ATTESTER_MAX_FEE_GWEI: integerSetting(50, 1),
  ATTESTER_RESERVE_ETH: z.coerce
    .string()
    .regex(/^\d+(\.\d{1,18})?$/, "must be an amount of ETH, such as 0.5")
    .default("0.5")
    .transform((text) => parseEther(text)),
};
