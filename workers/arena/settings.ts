import * as z from "zod";
import type { Hex } from "../../src/core/hash.ts";

const error = "must be 64 hex digits, as `openssl rand -hex 32` prints";

export const arenaSettings = {
  ARENA_KEY: z
    .string({ error })
    .regex(/^(0x)?[0-9a-f]{64}$/i, { error })
    .transform((text): Hex => `0x${text.slice(-64)}`)
    .optional(),
};
