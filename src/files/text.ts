import { bytesToHex } from "viem/utils";
import { decodeSavedText } from "../core/text.ts";

/** A file cannot be read without guessing. The message is a clause that can follow "because". */
export class FileError extends Error {
  override name = "FileError";
}

/** Zip (so .xlsx and .ods too), .xls and gzip. */
const ARCHIVE_SIGNATURE = /^0x(504b0304|d0cf11e0|1f8b)/;

/** Without a Markdown fence around it, or the Ctrl-Z of DOS at its end. Lines keep their numbers. */
export function readFileText(bytes: Uint8Array): string {
  const text = decodeSavedText(bytes).replace(/\p{Cc}(?<![\n\t])\s*$/u, "");
  const fenced = /^(\s*)```\w*[ \t]*(\n.*\n)[ \t]*```$/s.exec(text.trimEnd());
  return fenced ? fenced.slice(1).join("") : text;
}

export function refuseArchive(bytes: Uint8Array): void {
  if (ARCHIVE_SIGNATURE.test(bytesToHex(bytes.subarray(0, 4)))) {
    throw new FileError("it is a workbook or an archive. Save it as CSV, or unpack it");
  }
}

/** `first_day`, `First Day` and `firstDay` are one name. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_"'-]/g, "");
}
