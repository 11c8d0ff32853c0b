import * as z from "zod";
import { inertText, shorten } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { readSavedDocument } from "../../files/document.ts";
import { type Receipt, receiptSchema } from "../../protocol/arena/receipt.ts";
import { UsageError } from "../io.ts";
import { readUserFile } from "../user-files.ts";

/** Far more than a receipt, and far less than a bundle given in its place. */
const MAX_BYTES = 64 * 1024;

const TIME_WITH_ZONE = /^\d{4}-\d\d-\d\d[T ][\d:.]+(?:Z|[+-]\d\d:?\d\d)$/;

/** PowerShell rewrites times. Reading them leniently is safe, since the signature is checked. */
const receivedAt = z
  .string()
  .refine(
    (text) => TIME_WITH_ZONE.test(text) && Date.parse(text) > 0,
    "It is not a time with a zone.",
  )
  .transform((text) => isoTime(Date.parse(text)));

const savedReceiptSchema = z.object({ ...receiptSchema.shape, receivedAt });
const submitOutputSchema = z.object({ receipt: savedReceiptSchema });
const problemSchema = z.object({ code: z.string(), detail: z.string() });

/** A receipt as the arena sent it, or the whole output of `submit --json`. */
export async function loadReceipt(path: string): Promise<Receipt> {
  const bytes = await readUserFile(path, MAX_BYTES);
  if (bytes.length > MAX_BYTES) throw new UsageError(`${path} is too large to be a receipt.`);
  const receipt = readSavedDocument(bytes, savedReceiptSchema);
  if ("value" in receipt) return receipt.value;
  const output = readSavedDocument(bytes, submitOutputSchema);
  if ("value" in output) return output.value.receipt;

  const problem = readSavedDocument(bytes, problemSchema);
  const cause =
    "value" in problem
      ? `The server refused that intent: ${inertText(shorten(problem.value.detail, 300))}`
      : receipt.error;
  throw new UsageError(`${path} is not a receipt.\n${cause}`);
}
