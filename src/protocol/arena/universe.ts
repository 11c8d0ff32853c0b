import * as z from "zod";
import {
  addressSchema,
  bigIntegerSchema,
  countSchema,
  dateSchema,
  hashSchema,
} from "../scalars.ts";

export const UNIVERSE_LIMITS = { minInstruments: 4, maxInstruments: 30 } as const;

export const protocolSchema = z.enum(["uniswap-v3", "slipstream", "pancakeswap-v3"]);
export type Protocol = z.infer<typeof protocolSchema>;

export const instrumentIdSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,15}$/, "Use 1 to 16 letters, digits, dots, dashes or underscores.")
  .meta({ example: "WETH" });

const pricePathSchema = z
  .object({
    protocol: protocolSchema,
    pools: z.array(addressSchema).min(1).max(2).meta({
      description: "The token's USDC pool; or its WETH pool, then the WETH/USDC pool",
    }),
  })
  .meta({ id: "PricePath" });
export type PricePath = z.infer<typeof pricePathSchema>;

export const instrumentSchema = z
  .object({
    instrumentId: instrumentIdSchema,
    token: addressSchema,
    decimals: countSchema,
    paths: z.array(pricePathSchema).length(2),
    thresholdBps: countSchema.meta({
      description: "A close is refused when the two protocols differ by more than this",
    }),
  })
  .meta({ id: "Instrument" });
export type Instrument = z.infer<typeof instrumentSchema>;

/** An instrument before admission has measured its threshold. */
export type Candidate = Omit<Instrument, "thresholdBps">;

/** A pool writes at most one observation a second, and an hour has 3,601 counting both ends. */
export const RING_SLOTS_NEEDED = 3601;

export const shortRingSchema = z.object({
  protocol: protocolSchema,
  pool: addressSchema,
  slots: countSchema.meta({ description: "Its `observationCardinality`" }),
});
export type ShortRing = z.infer<typeof shortRingSchema>;

const priceSchema = bigIntegerSchema.meta({
  description: "The price of one whole token, as an integer in 10^-18 USD",
});

const quoteSchema = z
  .object({
    protocol: protocolSchema,
    price: priceSchema.nullable().meta({ description: "Null if a pool could not answer" }),
    depthUsd: countSchema.nullable().meta({
      description: "The USD that moves the path's thinnest pool by 2%",
    }),
  })
  .meta({ id: "Quote" });
export type Quote = z.infer<typeof quoteSchema>;

export const closeSchema = z
  .object({
    date: dateSchema,
    instrumentId: instrumentIdSchema,
    price: priceSchema,
    carried: z.boolean().meta({ description: "True unless this day's own price was accepted" }),
    status: z.enum(["accepted", "carried", "suspended"]).meta({
      description: "A suspended instrument repeats the price at which its holdings became cash",
    }),
    refusal: z
      .object({ reason: z.enum(["no-answer", "too-thin", "disagreement"]), detail: z.string() })
      .nullable(),
    refusalsInRow: countSchema,
    quotes: z.array(quoteSchema).meta({ description: "Empty after the day of suspension" }),
    gapBps: countSchema.nullable(),
    blockNumber: countSchema,
    blockHash: hashSchema,
  })
  .meta({ id: "Close" });
export type Close = z.infer<typeof closeSchema>;

export const admissionRefusalSchema = z
  .object({
    instrumentId: instrumentIdSchema,
    reason: z.enum([
      "wrong-token",
      "wrong-pool",
      "stablecoin",
      "no-answer",
      "too-thin",
      "disagreement",
    ]),
    detail: z.string(),
  })
  .meta({ id: "AdmissionRefusal" });
export type AdmissionRefusal = z.infer<typeof admissionRefusalSchema>;
