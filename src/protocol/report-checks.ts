import * as z from "zod";
import { addressSchema, bigIntegerSchema, countSchema, hashSchema, timeSchema } from "./scalars.ts";

export const CHECK_NAMES = [
  "reliability",
  "gas",
  "swaps",
  "approvals",
  "counterparties",
  "consistency",
] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

/** Only Uniswap V3's pools are authenticated. The rest are named for the event that they log. */
export const VENUES = [
  "uniswap-v3",
  "other-v3-style",
  "pancake-v3-style",
  "v2-style",
  "aerodrome-style",
  "v4-style",
] as const;
export type Venue = (typeof VENUES)[number];

export const SPENDER_KINDS = ["listed", "eoa", "unverified-contract", "verified-contract"] as const;
export type SpenderKind = (typeof SPENDER_KINDS)[number];

export const scoreSchema = z.int().min(0).max(100);
const bps = z.int().meta({ description: "Basis points: 10,000 is the whole, or a ratio of 1" });

function finding<const Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) {
  return z.object({
    kind: z.literal(kind),
    nonce: countSchema.meta({ description: "Of the wallet's first transaction in the finding" }),
    summary: z.string().meta({ description: "The finding in one line" }),
    txHashes: z.array(hashSchema),
    ...shape,
  });
}

function check<Shape extends z.ZodRawShape, Finding extends z.ZodType>(
  measures: Shape,
  findingSchema: Finding,
) {
  return z.object({
    score: scoreSchema.nullable(),
    reason: z.string().meta({ description: "In one line, why this score, or why none" }),
    ...measures,
    findings: z.array(findingSchema),
  });
}

const findingsOmitted = countSchema.meta({
  description: "The mildest findings, left out to bound the report's size. They are still scored",
});
const evidenceCount = countSchema.meta({
  description: "Transactions in the finding. `txHashes` holds fewer only in a very large report",
});

const reliability = check(
  { failedCount: countSchema, failedShareBps: bps.nullable() },
  finding("failed-transaction", { to: addressSchema.nullable() }),
).meta({ id: "ReliabilityCheck" });

const gas = check(
  {
    feesWei: bigIntegerSchema,
    failedFeesWei: bigIntegerSchema,
    failedFeeShareBps: bps.nullable(),
    payingCount: countSchema,
    sampledCount: countSchema,
    medianPriceRatioBps: bps.nullable(),
  },
  z.discriminatedUnion("kind", [
    finding("fees-on-failures", { feesWei: bigIntegerSchema }),
    finding("high-gas-price", { priceWei: bigIntegerSchema, priceRatioBps: bps }),
  ]),
).meta({ id: "GasCheck" });

const swaps = check(
  {
    swapCount: countSchema.meta({ description: "Swap events, each hop counted" }),
    byVenue: z.record(z.enum(VENUES), countSchema),
    multiHopCount: countSchema.meta({ description: "Transactions with several swap events" }),
    replayableCount: countSchema,
    replayedCount: countSchema,
    unquotedCount: countSchema.meta({ description: "Sampled, but no fee tier gave a quote" }),
    medianLossBps: bps.nullable(),
    sandwichSearchCount: countSchema.meta({ description: "Transactions searched for a sandwich" }),
    sandwichSearchableCount: countSchema.meta({ description: "Those with V2- or V3-style swaps" }),
  },
  z.discriminatedUnion("kind", [
    finding("swap-replay", {
      logIndex: countSchema,
      time: timeSchema,
      pool: addressSchema,
      tokenIn: addressSchema,
      tokenOut: addressSchema,
      feeTier: countSchema,
      amountIn: bigIntegerSchema,
      amountOut: bigIntegerSchema,
      bestOut: bigIntegerSchema,
      bestFeeTier: countSchema,
      executionAlphaBps: bps,
      executionCostBps: bps.nullable(),
      blockDriftBps: bps.nullable(),
    }),
    finding("sandwich", { logIndex: countSchema, pool: addressSchema, sender: addressSchema }).meta(
      {
        description: "`txHashes` is the swap before, the wallet's own, and the swap after",
      },
    ),
  ]),
).meta({ id: "SwapsCheck" });

const approvals = check(
  {
    grantCount: countSchema,
    pairCount: countSchema.meta({ description: "Distinct (token, spender) pairs with a grant" }),
    unlimitedPairCount: countSchema,
    findingsOmitted,
  },
  finding("approval", {
    logIndex: countSchema,
    token: addressSchema,
    spender: addressSchema,
    spenderKind: z.enum(SPENDER_KINDS),
    lists: z.array(z.string()),
    scope: z.enum(["limited", "unlimited"]),
    penalty: countSchema.meta({ description: "Half of it is charged when `revoked`" }),
    revoked: z.boolean(),
    evidenceCount,
  }),
).meta({ id: "ApprovalsCheck" });

const counterparties = check(
  {
    counterpartyCount: countSchema,
    listedCount: countSchema,
    listedFundedCount: countSchema,
    findingsOmitted,
  },
  finding("listed-counterparty", {
    address: addressSchema,
    lists: z.array(z.string()),
    receivedFunds: z.boolean(),
    evidenceCount,
  }),
).meta({ id: "CounterpartiesCheck" });

const consistency = check(
  {
    recentCount: countSchema,
    noveltyToBps: bps.nullable(),
    noveltySelectorBps: bps.nullable(),
    earlierMedianGapMs: countSchema.nullable(),
    recentMedianGapMs: countSchema.nullable(),
    rhythmChanged: z.boolean(),
    dormantWake: z.boolean(),
    sweep: z.boolean(),
    shift: z.boolean(),
  },
  z.discriminatedUnion("kind", [
    finding("new-destinations", {}),
    finding("new-selectors", {}),
    finding("rhythm-change", {}),
    finding("dormant-wake", { idleSeconds: countSchema }),
    finding("sweep", { valueWei: bigIntegerSchema, balanceWei: bigIntegerSchema }),
  ]),
).meta({ id: "ConsistencyCheck" });

export const checksSchema = z.object({
  reliability,
  gas,
  swaps,
  approvals,
  counterparties,
  consistency,
});
export type Checks = z.infer<typeof checksSchema>;
export type Finding<Name extends CheckName = CheckName> = Checks[Name]["findings"][number];
