import * as z from "zod";
import { decodeSavedText } from "../../core/text.ts";
import { type Receipt, receiptSchema } from "../../protocol/arena/receipt.ts";
import { fieldErrors } from "../../protocol/problem.ts";
import { UsageError } from "../io.ts";
import { readUserFile } from "../read-user-file.ts";

const submitOutputSchema = z.object({ receipt: z.looseObject({}) });

/** A receipt as the arena sent it, or the whole output of `submit --json`. */
export async function loadReceipt(path: string): Promise<Receipt> {
  const text = decodeSavedText(await readUserFile(path));
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UsageError(`${path} is not a receipt: it is not JSON.`);
  }
  const parsed = receiptSchema.safeParse(submitOutputSchema.safeParse(json).data?.receipt ?? json);
  if (parsed.success) return parsed.data;
  const [fault] = fieldErrors(parsed.error);
  throw new UsageError(`${path} is not a receipt. ${fault?.field}: ${fault?.message}`);
}
