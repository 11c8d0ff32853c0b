import * as z from "zod";
import { chainIdSchema } from "../chains.ts";
import {
  addressSchema,
  countSchema,
  dateSchema,
  hashSchema,
  hexSchema,
  timeSchema,
} from "../scalars.ts";
import { admissionRefusalSchema, instrumentSchema } from "./universe.ts";
import { WORDING_VERSIONS } from "./wording.ts";

export const LOG_VERSION = "lg-1";

export const publicKeySchema = hexSchema(32);
export const signatureSchema = hexSchema(64);

/** Fixed before the first session. `manifestHash` is the SHA-256 of its RFC 8785 form. */
export const manifestSchema = z
  .object({
    id: z.string(),
    chainId: chainIdSchema,
    network: z.enum(["mainnet", "local"]).meta({ description: "`local` is a demo chain" }),
    createdAt: timeSchema,
    firstDay: dateSchema,
    days: countSchema,
    capitalCents: countSchema,
    positionCapBps: countSchema,
    participationFloorBps: countSchema,
    minDepthUsd: countSchema,
    admission: z.union([z.literal("open"), z.array(publicKeySchema)]),
    autoRenew: z.boolean(),
    universe: z.array(instrumentSchema),
    leftOut: z.array(admissionRefusalSchema).meta({
      description: "Instruments of the season before that failed admission to this one",
    }),
    historyHash: hashSchema.meta({ description: "Of the closes that admission measured" }),
    houseAgents: z.array(z.object({ name: z.string(), publicKey: publicKeySchema })),
    rankingVersion: z.string().meta({ example: "rk-1" }),
    wordingVersion: z.enum(WORDING_VERSIONS),
    logVersion: z.literal(LOG_VERSION),
    arenaKey: publicKeySchema.meta({ description: "Signs receipts and the log's head" }),
    attester: addressSchema.nullable().meta({ description: "Attests the log's heads on EAS" }),
  })
  .meta({ id: "Manifest" });
export type Manifest = z.infer<typeof manifestSchema>;
