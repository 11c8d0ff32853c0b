import { bytesToHex } from "viem/utils";

/** A file cannot be read without guessing. The message is a clause that can follow "because". */
export class FileError extends Error {
  override name = "FileError";
}

/** Zip (so .xlsx and .ods too), .xls and gzip. */
const ARCHIVE_SIGNATURE = /^0x(504b0304|d0cf11e0|1f8b)/;

/**
 * UTF-8 or UTF-16, with or without a BOM, or else Windows-1252. Statistical detectors are not used,
 * since they read a UTF-8 file with few accents as Latin-1, and theses are signed as they are read.
 */
export function decodeSavedText(bytes: Uint8Array): string {
  return decode(bytes)
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
}

/** From a file's first two bytes: a BOM, or the zero byte beside an ASCII character. */
export function detectEncoding([first, second]: Uint8Array): "utf-16le" | "utf-16be" | "utf-8" {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

function decode(bytes: Uint8Array): string {
  const encoding = detectEncoding(bytes);
  try {
    return new TextDecoder(encoding, { fatal: encoding === "utf-8", ignoreBOM: false }).decode(
      bytes,
    );
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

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
