import * as z from "zod";
import { type Hex, hashJson } from "../../core/hash.ts";
import { countSchema, dateSchema, hashSchema, timeSchema } from "../scalars.ts";
import { publicKeySchema } from "./manifest.ts";

/** The `previous` of the first record. */
export const EMPTY_HEAD: Hex = `0x${"0".repeat(64)}`;

const logEventSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("manifest"), manifestHash: hashSchema }),
  z.object({
    kind: z.literal("intent"),
    session: dateSchema,
    publicKey: publicKeySchema,
    sequence: countSchema,
    intentHash: hashSchema.meta({ description: "The SHA-256 of the body as sent" }),
  }),
  z.object({
    kind: z.literal("publication"),
    session: dateSchema,
    count: countSchema,
    intentsHash: hashSchema.meta({ description: "Covers each published intent and its weights" }),
  }),
  z.object({
    kind: z.literal("seed"),
    blockNumber: countSchema,
    blockHash: hashSchema.meta({ description: "Seeds the control's draw" }),
  }),
  z.object({ kind: z.literal("close"), date: dateSchema, closesHash: hashSchema }),
  z.object({
    kind: z.literal("ranking"),
    date: dateSchema,
    fieldSize: countSchema,
    standingsHash: hashSchema,
  }),
  z.object({ kind: z.literal("void"), reason: z.string() }),
]);
export type LogEvent = z.infer<typeof logEventSchema>;

export const logRecordSchema = z
  .object({
    position: countSchema,
    at: timeSchema,
    previous: hashSchema,
    event: logEventSchema,
    head: hashSchema.meta({ description: "The SHA-256 of the RFC 8785 form of the other fields" }),
  })
  .meta({ id: "LogRecord" });
export type LogRecord = z.infer<typeof logRecordSchema>;

export function headAfter({ position, at, previous, event }: Omit<LogRecord, "head">): Hex {
  return hashJson({ position, at, previous, event });
}

export const HEAD_KINDS = ["deadline", "freeze", "void"] as const;

/** A head that is attested, so that nothing can be put before it afterwards. */
export const checkpointSchema = z.object({
  kind: z.enum(HEAD_KINDS),
  session: dateSchema.meta({ description: "For a freeze or a void, the day of the season's end" }),
  position: countSchema,
  head: hashSchema,
  at: timeSchema,
});
export type Checkpoint = z.infer<typeof checkpointSchema>;
