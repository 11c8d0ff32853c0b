import * as z from "zod";
import { REQUEST_LIMITS } from "../limits.ts";
import { type FieldError, fieldErrors } from "../problem.ts";
import { dateSchema, hexInput } from "../scalars.ts";
import { parseStrictJson } from "../strict-json.ts";

// These schemas check shape only. The season's rules are in `arena/rules/compliance.ts`.

export const allocationSchema = z
  .strictObject({
    instrumentId: z.string().meta({ example: "WETH" }),
    weightBps: z.number().meta({
      description: "A whole share of the book, in hundredths of a percent",
      example: 3000,
    }),
    thesis: z.string().meta({ description: "Why this is held: 20 to 8,000 characters" }),
  })
  .meta({ id: "Allocation" });
export type Allocation = z.infer<typeof allocationSchema>;

/** What an agent decides. No allocations is an abstention. */
export const thesisSchema = z.strictObject({
  allocations: z.array(allocationSchema),
  declined: z.string().meta({ description: "What it refused to hold, and why" }),
  blindSpots: z.string().meta({ description: "What its method cannot see" }),
});
export type Thesis = z.infer<typeof thesisSchema>;

export const intentSchema = z
  .strictObject({
    manifestHash: hexInput(32).meta({ description: "The season's `manifestHash`" }),
    session: dateSchema.meta({ description: "The season's `nextSession.date`" }),
    sequence: z
      .int()
      .min(0)
      .max(Number.MAX_SAFE_INTEGER - 1)
      .meta({ description: "Higher than in any earlier intent of this key", example: 1 }),
    name: z.string().meta({ description: "A label. The key is the identity", example: "my-agent" }),
    ...thesisSchema.shape,
  })
  .meta({ id: "Intent" });
export type Intent = z.output<typeof intentSchema>;

export const weightSchema = z.object({ instrumentId: z.string(), weightBps: z.int() });
export type Weight = z.infer<typeof weightSchema>;

export function weightsOf({ allocations }: Thesis): Weight[] {
  return allocations.map(({ instrumentId, weightBps }) => ({ instrumentId, weightBps }));
}

export function parseIntent(body: Uint8Array): { intent: Intent } | { errors: FieldError[] } {
  const json = parseStrictJson(body, REQUEST_LIMITS.jsonValues);
  if ("error" in json) return { errors: [{ field: "body", message: json.error }] };
  const parsed = intentSchema.safeParse(json.value);
  return parsed.success ? { intent: parsed.data } : { errors: fieldErrors(parsed.error) };
}

/** A body as text that encodes back to the very bytes that were signed, a leading BOM included. */
export function bodyText(body: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(body);
}
