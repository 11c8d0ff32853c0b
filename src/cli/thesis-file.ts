import * as z from "zod";
import { readSavedDocument } from "../files/document.ts";
import { allocationSchema, thesisSchema } from "../protocol/arena/intent.ts";
import { dateSchema, hexInput } from "../protocol/scalars.ts";
import { UsageError } from "./io.ts";
import { readUserFile } from "./read-user-file.ts";

/** A thesis, or a whole intent: what the file leaves out comes from the season. */
const thesisFileSchema = z.strictObject({
  name: z.string().optional(),
  manifestHash: hexInput(32).optional(),
  session: dateSchema.optional(),
  sequence: z.int().min(0).optional(),
  ...thesisSchema.shape,
  allocations: z.array(z.strictObject({ ...allocationSchema.shape, weightBps: z.int() })),
});

const PROSE_FIELDS = ["name", "thesis", "declined", "blindSpots"];

/** Several times what an intent may hold, in any encoding and with comments. */
const MAX_BYTES = 1024 * 1024;

export type ThesisFile = z.output<typeof thesisFileSchema>;

export async function readThesisFile(path: string): Promise<ThesisFile> {
  const bytes = await readUserFile(path, MAX_BYTES);
  if (bytes.length > MAX_BYTES) throw new UsageError(`${path} is over 1 MiB, so it is no thesis.`);
  const reading = readSavedDocument(bytes, thesisFileSchema, PROSE_FIELDS);
  if ("error" in reading) throw new UsageError(`Cannot use ${path}.\n${reading.error}`);
  return reading.value;
}
