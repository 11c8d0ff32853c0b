import * as z from "zod";
import { shorten } from "../core/text.ts";
import { decodeSavedText } from "../files/text.ts";

const problemSchema = z.object({ detail: z.string() });

/** The reason that a server gave with a refusal, or "" if the body holds none. */
export function problemDetail(body: Uint8Array | null): string {
  try {
    return shorten(problemSchema.parse(body && JSON.parse(decodeSavedText(body))).detail, 300);
  } catch {
    return "";
  }
}
