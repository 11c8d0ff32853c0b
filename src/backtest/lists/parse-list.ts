import { bytesToHex } from "viem/utils";
import { ascending } from "../../core/integer-math.ts";
import { counted, decodeSavedText, inertText, shorten, withoutFence } from "../../core/text.ts";
import type { Address } from "../../protocol/address.ts";
import { jsonRows, looksLikeJson } from "./json-rows.ts";
import { addressIn, type Row, UnreadableListError } from "./rows.ts";
import { textRows } from "./text-rows.ts";

/** More than 32 MiB of addresses can fill. A file of tiny rows would take minutes and gigabytes. */
const MAX_TEXT_ROWS = 1_000_000;
const MAX_FIELDS = 4_000_000;
const BAD_ROWS_SHOWN = 5;
const BAD_ROW_CHARACTERS = 60;
/** Zip (so .xlsx and .ods too), .xls and gzip. */
const ARCHIVE_SIGNATURES = ["0x504b0304", "0xd0cf11e0", "0x1f8b"];

export interface ParsedList {
  /** Distinct and sorted. */
  addresses: Address[];
  badRowCount: number;
  /** The first few, for the person who can mend them. */
  badRows: Row[];
}

/** Reads a list as people save them. An error is a clause that can follow "because". */
export function parseList(bytes: Uint8Array): ParsedList | { error: string } {
  if (isArchive(bytes)) {
    return { error: "it is a workbook or an archive; save it as CSV, or unpack it" };
  }
  try {
    return collect(rowsOf(decodeSavedText(bytes)));
  } catch (error) {
    if (error instanceof UnreadableListError) return { error: inertText(error.message) };
    throw error;
  }
}

function isArchive(bytes: Uint8Array): boolean {
  const start = bytesToHex(bytes.subarray(0, 4));
  return ARCHIVE_SIGNATURES.some((signature) => start.startsWith(signature));
}

function rowsOf(saved: string): Row[] {
  // Comment lines are emptied, not removed, so that line numbers stay true.
  const text = withoutFence(saved).replace(/^[ \t]*(#|\/\/).*/gm, "");
  if (/^\s*<(!doctype|html|\?xml)/i.test(text)) {
    throw new UnreadableListError("it is a web page; use the address of the raw file");
  }
  const isJson = looksLikeJson(text);
  refuseOver(MAX_FIELDS, "field", text.matchAll(/[\n,;\t|]/g));
  if (!isJson) refuseOver(MAX_TEXT_ROWS, "row", text.matchAll(/^.+/gm));
  return isJson ? jsonRows(text) : textRows(text);
}

function refuseOver(limit: number, noun: string, matches: Iterable<unknown>): void {
  let count = 0;
  for (const _match of matches) {
    count += 1;
    if (count > limit) throw new UnreadableListError(`it has over ${counted(limit, noun)}`);
  }
}

function collect(rows: readonly Row[]): ParsedList {
  const addresses = new Set<Address>();
  const bad: Row[] = [];
  for (const row of rows) {
    const address = addressIn(row.text);
    if (address === undefined) bad.push(row);
    else addresses.add(address);
  }
  if (addresses.size === 0) {
    throw new UnreadableListError("it holds no address (0x and 40 hex digits)");
  }
  return {
    addresses: [...addresses].sort(ascending),
    badRowCount: bad.length,
    badRows: bad.slice(0, BAD_ROWS_SHOWN).map(({ row, text }) => ({
      row,
      text: inertText(shorten(text.trim(), BAD_ROW_CHARACTERS)),
    })),
  };
}
