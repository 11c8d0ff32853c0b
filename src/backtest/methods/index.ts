import * as z from "zod";
import type { Method } from "./method.ts";
import { TR_1_0 } from "./tr-1.0/method.ts";
import { TR_2_0 } from "./tr-2.0/method.ts";

/** Oldest first. A released method stays here for good, so that its reports still verify. */
const METHODS: readonly Method[] = [TR_1_0, TR_2_0];

export const DEFAULT_METHOD = TR_2_0;

export const METHOD_VERSIONS = METHODS.map(({ version }) => version);

export function findMethod(version: unknown): Method | undefined {
  return METHODS.find((method) => method.version === version);
}

/** A version as a flag or a setting gives it. */
export const methodInput = z.string().transform((text, context) => {
  const method = findMethod(text.trim().toLowerCase());
  if (method) return method;
  context.addIssue(`must be ${METHOD_VERSIONS.join(" or ")}`);
  return z.NEVER;
});
