import * as z from "zod";
import { addressSchema, countSchema, hashSchema } from "./scalars.ts";

/** Enough for a tree of four billion leaves. */
const MAX_PROOF_HASHES = 32;

const anchorSchema = z
  .object({
    root: hashSchema,
    proof: z.array(hashSchema).max(MAX_PROOF_HASHES),
    uid: hashSchema.meta({ description: "Of the root's attestation" }),
    txHash: hashSchema,
    chainId: countSchema,
    attester: addressSchema,
    schemaUid: hashSchema,
  })
  .meta({
    id: "Anchor",
    description:
      "A Merkle proof that this report, at its window's last block, is under a root on EAS",
  });
export type Anchor = z.infer<typeof anchorSchema>;

/** Envelope fields that only a server can fill in. */
export const publicationFields = {
  anchor: anchorSchema.nullable().optional(),
  attestationRevoked: z.boolean().optional().meta({
    description:
      "`attestation` was revoked, because a later report had a worse grade or a new flag",
  }),
  supersededBy: z
    .object({ reportHash: hashSchema, url: z.string().meta({ description: "Its path" }) })
    .nullable()
    .optional()
    .meta({ description: "The wallet's current report, or null while this one is current" }),
};
