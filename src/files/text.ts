import { ensureString } from "ensure-string";

/** A file cannot be read without guessing. The message is a clause that can follow "because". */
export class FileError extends Error {
  override name = "FileError";
}

/** Statistical detectors read UTF-8 with few accents as Latin-1, and a thesis is signed as read. */
export function decodeSavedText(bytes: Uint8Array): string {
  return ensureString(bytes)
    .replace(/^\uFEFF+/, "")
    .replace(/\r\n?/g, "\n");
}

/** Without a Markdown fence around it, or the Ctrl-Z of DOS at its end. Lines keep their numbers. */
export function readFileText(bytes: Uint8Array): string {
  const text = decodeSavedText(bytes).replace(/\p{Cc}(?<![\n\t])\s*$/u, "");
  const notText = "it is a workbook or an archive, or UTF-16 with no byte order mark";
  if (text.slice(0, 1024).includes("\0")) throw new FileError(`${notText}. Save it as UTF-8 text`);
  const fenced = /^(\s*)```\w*[ \t]*(\n.*\n)[ \t]*```$/s.exec(text.trimEnd());
  return fenced ? fenced.slice(1).join("") : text;
}

/** `first_day`, `First Day` and `firstDay` are one name. */
export function foldName(name: string): string {
  return name.toLowerCase().replace(/[\s_"'-]/g, "");
}
