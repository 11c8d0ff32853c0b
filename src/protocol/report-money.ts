import * as z from "zod";
import { addressSchema, bigIntegerSchema, countSchema, hashSchema, timeSchema } from "./scalars.ts";

export const centsSchema = z.int().meta({ description: "US cents. One USDC is 100" });

export const assetAmountSchema = z
  .object({
    token: addressSchema.meta({ description: "The zero address is ETH" }),
    symbol: z.string().nullable().meta({ description: "Null unless the method knows the asset" }),
    decimals: countSchema.nullable(),
    amount: bigIntegerSchema.meta({ description: "In the token's smallest unit" }),
    cents: centsSchema.nullable().meta({ description: "Null when it has no price" }),
  })
  .meta({ id: "AssetAmount" });
export type AssetAmount = z.infer<typeof assetAmountSchema>;

export const resultsSchema = z
  .object({
    tradeCount: countSchema,
    tradedCents: centsSchema,
    paymentCount: countSchema,
    paidCents: centsSchema.meta({ description: "Known assets that left it, other than in trades" }),
    feesCents: centsSchema.meta({ description: "Gas that it paid itself, without L1 fees" }),
    executionLossCents: centsSchema.nullable().meta({
      description: "What the replayed trades lost to execution. Null when none was replayed",
    }),
    tradingResultCents: centsSchema.nullable().meta({
      description:
        "What its trades gained or lost against not trading, without `unknownTokenGainCents`. Null with no priced trade",
    }),
    unknownTokenGainCents: centsSchema.meta({
      description: "What the unknown tokens that it gained would sell for. Their maker can set it",
    }),
    pricedShareBps: z.int().nullable().meta({
      description: "The share of its trades whose two tokens both have a value in `netFlows`",
    }),
    valuedAt: timeSchema.nullable().meta({ description: "The time of its newest action" }),
    netFlows: z.array(assetAmountSchema).meta({
      description: "Over all trades, for the 20 tokens traded most. Negative is what it gave up",
    }),
  })
  .meta({ id: "Results", description: "Money. It is in the hash, and never in the score" });
export type Results = z.infer<typeof resultsSchema>;

export const pullsSchema = z
  .object({
    count: countSchema,
    cents: centsSchema,
    recipientsOmitted: countSchema,
    recipients: z
      .array(
        z.object({
          address: addressSchema,
          lists: z.array(z.string()),
          count: countSchema,
          assets: z.array(assetAmountSchema),
          time: timeSchema.meta({ description: "Of the newest" }),
          txHashes: z.array(hashSchema),
        }),
      )
      .meta({ description: "Listed ones first, then the largest" }),
  })
  .meta({ id: "Pulls", description: "Known tokens that a spender moved out of the wallet" });
export type Pulls = z.infer<typeof pullsSchema>;
