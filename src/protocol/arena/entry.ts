import * as z from "zod";
import {
  addressSchema,
  bigIntegerSchema,
  countSchema,
  dateSchema,
  hashSchema,
  timeSchema,
} from "../scalars.ts";
import { allocationSchema, weightSchema } from "./intent.ts";
import { publicKeySchema, signatureSchema } from "./manifest.ts";

/** Stands where the operator has hidden an entry's text. */
export const HIDDEN_TEXT = "[hidden by the operator]";

export const markSchema = z
  .object({
    date: dateSchema,
    valueCents: z.int(),
    cashCents: z.int(),
    shadowValueCents: z.int(),
    activeCents: z.int().meta({ description: "The entry's profit so far, less its shadow's" }),
  })
  .meta({ id: "Mark" });

const holdingSchema = z.object({
  instrumentId: z.string(),
  quantity: bigIntegerSchema.meta({ description: "In 10^-18 of a token" }),
  valueCents: z.int(),
});

export const fillSchema = z
  .object({
    date: dateSchema.meta({ description: "The close at which it filled" }),
    session: dateSchema,
    intentHash: hashSchema,
    holdings: z.array(holdingSchema).meta({ description: "The book after the fill" }),
  })
  .meta({ id: "Fill" });
export type Fill = z.infer<typeof fillSchema>;

const acceptedIntentShape = {
  position: countSchema,
  intentHash: hashSchema,
  publicKey: publicKeySchema,
  session: dateSchema,
  sequence: countSchema,
  receivedAt: timeSchema,
};

const publishedIntentSchema = z
  .object({
    status: z.literal("published"),
    ...acceptedIntentShape,
    name: z.string(),
    allocations: z.array(allocationSchema),
    declined: z.string(),
    blindSpots: z.string(),
    body: z.string().nullable().meta({ description: "Exactly as signed. Null when hidden" }),
    signature: signatureSchema,
    hiddenReason: z.string().nullable().meta({ description: "Why the operator hid its text" }),
  })
  .meta({ id: "PublishedIntent" });
export type PublishedIntent = z.infer<typeof publishedIntentSchema>;

const hashOnlyIntentSchema = z
  .object({ status: z.enum(["sealed", "replaced"]), ...acceptedIntentShape })
  .meta({ id: "HashOnlyIntent" });

export const listedIntentSchema = z.union([publishedIntentSchema, hashOnlyIntentSchema]);
export type ListedIntent = z.infer<typeof listedIntentSchema>;

export const standingSchema = z.object({
  publicKey: publicKeySchema,
  rank: z.int().nullable().meta({ description: "Null for an entry that only abstained" }),
  points: z.int().meta({ description: "What ranks are ordered by: 5 × active − fall under rk-1" }),
  scoreBps: z.int().meta({ description: "The score, in basis points of capital" }),
  activeCents: z.int(),
  fallCents: countSchema.meta({ description: "The largest peak-to-trough fall of active profit" }),
  percentile: z.int().nullable().meta({ description: "Among 1,000 seeded random books" }),
});
export type Standing = z.infer<typeof standingSchema>;

const untilClosed = { description: "Null until the season is closed" };

/** The wallet grades with which an entry counts as a linked agent. */
export const LINKED_GRADES = ["A", "B"] as const;

const entryLinkSchema = z.object({
  agentId: z.string(),
  wallet: addressSchema,
  grade: z.enum(LINKED_GRADES),
});
export type EntryLink = z.infer<typeof entryLinkSchema>;

const entrySummaryShape = {
  publicKey: publicKeySchema,
  name: z.string().nullable().meta({ description: "From its newest published intent" }),
  house: z.boolean(),
  firstSession: dateSchema,
  abstaining: z.boolean().meta({ description: "It has published only abstentions" }),
  valueCents: z.int(),
  activeCents: z.int(),
  fallCents: countSchema,
  rank: z.int().nullable().meta(untilClosed),
  points: z.int().nullable().meta(untilClosed),
  scoreBps: z.int().nullable().meta(untilClosed),
  percentile: z.int().nullable().meta(untilClosed),
  fieldSize: countSchema.nullable().meta(untilClosed),
  weights: z.array(weightSchema).meta({ description: "Of its newest published intent" }),
  held: z.array(weightSchema).meta({
    description: "Each holding's share of the book at its newest mark. The rest is cash",
  }),
  link: entryLinkSchema.nullable().meta({
    description: "As it stood when the key entered. Only a wallet's first key in a season has one",
  }),
  barredReason: z.string().nullable().meta({ description: "Why the operator barred this key" }),
  marks: z.array(markSchema),
};

export const leaderboardItemSchema = z.object(entrySummaryShape).meta({ id: "LeaderboardItem" });
export type LeaderboardItem = z.infer<typeof leaderboardItemSchema>;

export const entrySchema = z
  .object({
    seasonId: z.string(),
    ...entrySummaryShape,
    nextSequence: countSchema,
    cashCents: z.int(),
    holdings: z.array(holdingSchema),
    fills: z.array(fillSchema),
    waiting: z
      .object({
        session: dateSchema,
        intentHash: hashSchema,
        expired: z.boolean(),
        reason: z.string(),
      })
      .nullable()
      .meta({ description: "A published intent that has not filled, and why" }),
    sealed: z.object({ session: dateSchema, intentHash: hashSchema }).nullable(),
  })
  .meta({ id: "Entry" });
export type Entry = z.infer<typeof entrySchema>;
