import * as z from "zod";
import { addressInput, chainConflict } from "../address.ts";
import { BASE } from "../chains.ts";
import { dateSchema, hexInput } from "../scalars.ts";
import { ARENA_LIMITS } from "./limits.ts";
import { instrumentIdSchema, protocolSchema, UNIVERSE_LIMITS } from "./universe.ts";

const baseAddress = addressInput.transform((input, context) => {
  const conflict = chainConflict(input, BASE);
  if (conflict !== undefined) context.addIssue(conflict);
  return input.address;
});

const pathInput = z.strictObject({
  protocol: protocolSchema,
  pools: z.array(baseAddress).min(1).max(2),
});

const candidateInput = z.strictObject({
  instrumentId: instrumentIdSchema,
  token: baseAddress,
  decimals: z.int().min(0).max(36).optional().meta({ description: "By default the token's own" }),
  paths: z
    .array(pathInput)
    .length(2, "Give one path on each of two protocols.")
    .refine(
      (paths) => isDistinct(paths.map((path) => path.protocol)),
      "The two paths must be on different protocols.",
    )
    .optional()
    .meta({ description: "By default the deepest that pass admission" }),
});

/** An instrument as a season file names it. */
export type Listing = z.output<typeof candidateInput>;

const { minInstruments, maxInstruments } = UNIVERSE_LIMITS;

const universeInput = z
  .array(candidateInput)
  .min(minInstruments, `A season needs at least ${minInstruments} instruments.`)
  .max(maxInstruments, `A season has at most ${maxInstruments} instruments.`)
  .refine(
    (universe) => isDistinct(universe.map(({ instrumentId }) => instrumentId.toLowerCase())),
    "Two instruments have the same id.",
  )
  .refine(
    (universe) => isDistinct(universe.map(({ token }) => token)),
    "Two instruments have the same token.",
  );

export const DEFAULT_SEATING = { keysPerClient: 20, reservedSeats: ARENA_LIMITS.entries / 10 };

const basisPoints = z.int().min(1).max(10_000);

/** What an operator writes to create a season. Its output is valid input. */
export const seasonFileSchema = z
  .strictObject({
    id: z
      .string()
      .regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "Use 1 to 40 lower-case letters, digits or dashes."),
    firstDay: dateSchema
      .optional()
      .meta({ description: "By default today, or tomorrow from 20:00 UTC" }),
    days: z.int().min(2).max(365).default(30),
    // The ceiling leaves a book room to grow 100,000-fold within a safe integer.
    capitalCents: z.int().min(10_000).max(10_000_000_000).default(10_000_000),
    positionCapBps: basisPoints.default(3500),
    participationFloorBps: basisPoints.default(2000),
    minDepthUsd: z.int().min(1).default(10_000),
    admission: z
      .union([z.literal("open"), z.array(hexInput(32)).min(1).max(10_000)], {
        error: 'Write "open", or list public keys of 64 hex digits each.',
      })
      .default("open"),
    keysPerClient: z
      .int()
      .min(1)
      .max(ARENA_LIMITS.entries)
      .default(DEFAULT_SEATING.keysPerClient)
      .meta({
        description: "How many keys may enter from one IPv4 address or IPv6 /48",
      }),
    reservedSeats: z
      .int()
      .min(0)
      .max(ARENA_LIMITS.entries)
      .default(DEFAULT_SEATING.reservedSeats)
      .meta({ description: "Kept for keys with a career or a Census link" }),
    autoRenew: z
      .boolean()
      .default(false)
      .meta({ description: "Whether the next season follows by itself" }),
    universe: universeInput,
  })
  .refine((file) => file.positionCapBps * file.universe.length >= file.participationFloorBps, {
    path: ["participationFloorBps"],
    error: "No book can reach this floor within the position cap.",
  })
  .meta({ id: "SeasonFile" });

export type SeasonFile = z.output<typeof seasonFileSchema>;

function isDistinct(values: readonly string[]): boolean {
  return new Set(values).size === values.length;
}
