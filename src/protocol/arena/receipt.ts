import * as z from "zod";
import type { Hex } from "../../core/hash.ts";
import { countSchema, dateSchema, hashSchema, timeSchema } from "../scalars.ts";
import { publicKeySchema, signatureSchema } from "./manifest.ts";
import { statementSigningBytes, verifySignature } from "./signing.ts";

export const receiptSchema = z
  .object({
    seasonId: z.string(),
    manifestHash: hashSchema,
    publicKey: publicKeySchema,
    session: dateSchema,
    sequence: countSchema,
    intentHash: hashSchema.meta({ description: "The SHA-256 of the body as sent" }),
    receivedAt: timeSchema,
    position: countSchema.meta({ description: "Of the intent's record in the log" }),
    head: hashSchema.meta({ description: "The log's head after that record" }),
    arenaKey: publicKeySchema,
    signature: signatureSchema,
  })
  .meta({ id: "Receipt", description: "The arena's signed word that an intent is in its log" });
export type Receipt = z.infer<typeof receiptSchema>;

/** Take `arenaKey` from the season: a forged receipt would name its forger's key. */
export async function verifyReceipt(receipt: Receipt, arenaKey: Hex): Promise<boolean> {
  if (receipt.arenaKey !== arenaKey) return false;
  return verifySignature(arenaKey, receipt.signature, statementSigningBytes("receipt", receipt));
}
