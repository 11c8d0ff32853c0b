import * as z from "zod";
import { chainIdSchema } from "./chains.ts";
import { checksSchema, scoreSchema } from "./report-checks.ts";
import {
  addressSchema,
  bigIntegerSchema,
  countSchema,
  dateSchema,
  hashSchema,
  timeSchema,
} from "./scalars.ts";

/** Best first. */
export const LETTER_GRADES = ["A", "B", "C", "D", "F"] as const;
export type LetterGrade = (typeof LETTER_GRADES)[number];

export const GRADES = [...LETTER_GRADES, "NR"] as const;
export type Grade = (typeof GRADES)[number];

export const FLAGS = [
  "approval-to-flagged-address",
  "flagged-counterparty",
  "funds-sent-to-flagged-address",
  "sandwiched",
  "sudden-pattern-shift",
] as const;
export type Flag = (typeof FLAGS)[number];

export const FLAG_MEANINGS: Record<Flag, string> = {
  "approval-to-flagged-address": "It let an address on a list spend its tokens.",
  "flagged-counterparty": "It dealt with an address on a list.",
  "funds-sent-to-flagged-address": "It sent funds to an address on a list.",
  sandwiched: "Another party traded just before and after one of its swaps. A pattern, not proof.",
  "sudden-pattern-shift":
    "Its newest transactions are unlike the rest: a signal that the key or the agent may have changed.",
};

export const gradeSchema = z.enum(GRADES);
export const flagSchema = z.enum(FLAGS);

export const reportSchema = z
  .object({
    methodVersion: z.string().meta({ example: "tr-1.0" }),
    chainId: chainIdSchema,
    wallet: addressSchema,
    account: z.enum(["eoa", "delegated", "contract"]),
    txCount: countSchema,
    txDigest: hashSchema.meta({
      description: "sha256 of the 32-byte transaction hashes, joined in nonce order",
    }),
    score: scoreSchema.nullable(),
    grade: gradeSchema,
    reason: z.string().meta({ description: "In one line, why this grade, or why none" }),
    uncappedScore: scoreSchema.nullable(),
    caps: z.array(flagSchema).meta({ description: "The flags that set a ceiling on the score" }),
    flags: z.array(flagSchema),
    checks: checksSchema,
    activity: z
      .array(z.object({ date: dateSchema, sent: countSchema, failed: countSchema }))
      .meta({ description: "The UTC days on which it sent anything, oldest first" }),
    coverage: z.object({
      weightMeasured: scoreSchema.meta({ description: "The weight of the checks with a score" }),
      thinEvidence: z.boolean(),
      notes: z.array(z.string()),
    }),
    limits: z.array(z.string()),
  })
  .meta({ id: "Report" });
export type Report = z.infer<typeof reportSchema>;

const windowSchema = z.object({
  fromBlock: countSchema,
  toBlock: countSchema,
  toBlockHash: hashSchema,
  fromTime: timeSchema,
  toTime: timeSchema,
});

const listVersionSchema = z.object({
  name: z.string(),
  version: hashSchema.meta({ description: "sha256 of its addresses, sorted, one to a line" }),
  addressCount: countSchema,
  badRowCount: countSchema,
});
export type ListVersion = z.infer<typeof listVersionSchema>;

export const reportAttestationSchema = z.object({
  uid: hashSchema,
  txHash: hashSchema,
  chainId: countSchema,
  attester: addressSchema,
  schemaUid: hashSchema,
});
export type ReportAttestation = z.infer<typeof reportAttestationSchema>;

export const envelopeSchema = z
  .object({
    reportHash: hashSchema.meta({ description: "sha256 of the RFC 8785 form of `report`" }),
    generatedAt: timeSchema,
    window: windowSchema.meta({ description: "That of the first grading that gave this report" }),
    report: reportSchema,
    checkedAt: timeSchema.meta({ description: "When the report was last found to hold" }),
    checkedThroughBlock: countSchema,
    stale: z.boolean().meta({ description: "48 hours have passed without a check" }),
    network: z.enum(["mainnet", "local"]).meta({ description: "`local` is a test chain" }),
    lists: z.array(listVersionSchema),
    l1Fees: z
      .object({ totalWei: bigIntegerSchema, txCount: countSchema })
      .nullable()
      .meta({ description: "Data fees, over the transactions for which the provider gave one" }),
    rpcCost: z.object({ calls: countSchema, httpRequests: countSchema, bytes: countSchema }),
    earlierFlags: z
      .array(flagSchema)
      .optional()
      .meta({ description: "Flags of this wallet's earlier reports" }),
    agentsOnWallet: countSchema.optional(),
    attestation: reportAttestationSchema.nullable().optional(),
  })
  .meta({ id: "ReportEnvelope" });
export type Envelope = z.infer<typeof envelopeSchema>;
