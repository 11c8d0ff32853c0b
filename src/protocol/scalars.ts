import * as z from "zod";
import type { Hex } from "../core/hash.ts";

/** Exactly `bytes` bytes, as 0x and lower-case hex. */
export function hexSchema(bytes: number) {
  const pattern = new RegExp(`^0x[0-9a-f]{${bytes * 2}}$`);
  const message = `Expected 0x and ${bytes * 2} lower-case hex digits.`;
  return z.string().regex(pattern, message) as unknown as z.ZodType<Hex, Hex>;
}

/** The same as users give it: in any letter case, with or without 0x. */
export function hexInput(bytes: number) {
  return z
    .string()
    .trim()
    .regex(new RegExp(`^(0[xX])?[0-9a-fA-F]{${bytes * 2}}$`), `Expected ${bytes * 2} hex digits.`)
    .transform((text): Hex => `0x${text.slice(-bytes * 2).toLowerCase()}`);
}

export const addressSchema = hexSchema(20);
export const hashSchema = hexSchema(32);
export const timeSchema = z.iso.datetime();
export const dateSchema = z.iso.date();
export const countSchema = z.int().nonnegative();

/** An integer that may pass 2^53, as a decimal string. */
export const bigIntegerSchema = z.string().regex(/^-?\d+$/);
