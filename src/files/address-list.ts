import { ascending } from "../core/integer-math.ts";
import { counted, inertText, shorten } from "../core/text.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { ADDRESS, BAD_ROWS_SHOWN, type Field, jsonFields, textFields } from "./address-fields.ts";
import { FileError, foldName, readFileText } from "./text.ts";

/** More than 32 MiB of addresses can fill. A file of tiny rows would take minutes and gigabytes. */
const MAX_TEXT_ROWS = 1_000_000;
const MAX_CELLS = 4_000_000;

/** A JSON key of this name is read only when it is asked for, since its addresses may be good ones. */
const ALLOW_LIST = /white|allow|(?<!un)(safe|trusted)/i;

export interface ParsedList {
  /** Distinct and sorted. */
  addresses: Address[];
  badRowCount: number;
  /** The first few, each with its line, for the person who can mend them. */
  badRows: Field["badRows"];
  /** How many other addresses the file has, in other fields or in remarks. */
  leftOutCount: number;
}

/**
 * `wanted` is a column's name or number, or a path of keys joined by dots, which may end in `*`.
 * An error is a clause that can follow "because".
 */
export function parseList(bytes: Uint8Array, wanted?: string): ParsedList | { error: string } {
  try {
    // Comment lines are emptied, not removed, so that line numbers stay true.
    const text = readFileText(bytes).replace(/^[ \t]*(#|\/\/).*/gm, "");
    const chosen = chooseFields(readFields(text), wanted);
    const addresses = new Set(chosen.flatMap((field) => field.addresses.map(lowerAddress)));
    const leftOut = new Set<string>();
    for (const [address] of text.matchAll(new RegExp(`${ADDRESS}(?![0-9a-z])`, "gi"))) {
      if (!addresses.has(lowerAddress(address))) leftOut.add(lowerAddress(address));
    }
    // Of several fields, no record is expected to have them all.
    const absences = chosen.length === 1 ? (chosen[0]?.absences ?? 0) : 0;
    return {
      addresses: [...addresses].sort(ascending),
      badRowCount: chosen.reduce((sum, field) => sum + field.badRowCount, absences),
      badRows: chosen.flatMap((field) => field.badRows).slice(0, BAD_ROWS_SHOWN),
      leftOutCount: leftOut.size,
    };
  } catch (error) {
    if (error instanceof FileError) return { error: inertText(error.message) };
    throw error;
  }
}

function readFields(text: string): Field[] {
  if (/^\s*<(!doctype|html|\?xml)/i.test(text)) {
    throw new FileError("it is a web page; use the address of the raw file");
  }
  refuseOver(MAX_CELLS, "field", text.matchAll(/[\n,;\t|]/g));
  if (/^\s*(\{|\[\s*(["{[\]/]|null|$))/.test(text)) return jsonFields(text);
  refuseOver(MAX_TEXT_ROWS, "row", text.matchAll(/^.+/gm));
  return textFields(text);
}

function refuseOver(limit: number, noun: string, matches: Iterable<unknown>): void {
  let count = 0;
  for (const _match of matches) {
    if (++count > limit) throw new FileError(`it has over ${counted(limit, noun)}`);
  }
}

function chooseFields(all: readonly Field[], wanted: string | undefined): Field[] {
  const fields = all.filter(({ addresses }) => addresses.length > 0);
  const [first] = fields;
  if (first === undefined) throw new FileError("it holds no address (0x and 40 hex digits)");

  if (wanted !== undefined) {
    const named = fields.filter((field) => isNamed(field, foldName(wanted)));
    if (named.length === 1 || (named.length > 1 && wanted.endsWith("*"))) return named;
    const cause = named.length > 1 ? "several columns are named" : "it has no address under";
    throw new FileError(`${cause} "${shorten(wanted, 40)}". It has ${howToChoose(fields)}`);
  }
  const isAllowList = ({ name, column }: Field) => column === undefined && ALLOW_LIST.test(name);
  if (fields.length === 1 && !isAllowList(first)) return fields;

  // The manual lets a list mark its own field by naming it "address".
  const [marked, second] = fields.filter(({ name }) => /(^|\.)address$/.test(foldName(name)));
  if (marked && !second && marked.absences === 0 && !isAllowList(marked)) {
    const parent = marked.name.replace(/[^.]*$/, "");
    const count = (some: Field[]) => new Set(some.flatMap(({ addresses }) => addresses)).size;
    const isMain = count([marked]) * 2 >= count(fields);
    if (isMain && fields.every(({ name }) => name.startsWith(parent))) return [marked];
  }
  throw new FileError(`it has ${howToChoose(fields)}`);
}

function isNamed({ name, column }: Field, wanted: string): boolean {
  if (wanted.endsWith("*")) return `${foldName(name)}.`.startsWith(wanted.slice(0, -1));
  return foldName(name) === wanted || String(column) === wanted;
}

function howToChoose(fields: readonly Field[]): string {
  const names = fields.slice(0, 4).map(({ name }) => (name ? `"${shorten(name, 40)}"` : "no name"));
  if (fields.length > names.length) names.push(counted(fields.length - names.length, "other"));
  return `addresses under ${names.join(" and ")}. Choose one as NAME:FIELD=LOCATION, or take all as NAME:*=LOCATION`;
}
