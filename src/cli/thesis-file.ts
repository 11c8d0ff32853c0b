import * as z from "zod";
import { allocationSchema, thesisSchema } from "../protocol/arena/intent.ts";
import { readSavedDocument } from "../protocol/saved-document.ts";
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

export type ThesisFile = z.output<typeof thesisFileSchema>;

export async function readThesisFile(path: string): Promise<ThesisFile> {
  const reading = readSavedDocument(await readUserFile(path), thesisFileSchema);
  if ("error" in reading) throw new UsageError(`Cannot use ${path}.\n${reading.error}`);
  return reading.value;
}
