import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { isRecord } from "../../core/is-record.ts";
import {
  ambiguous,
  isAddressCell,
  namedForAddresses,
  type Row,
  UnreadableListError,
} from "./rows.ts";

const MAX_DEPTH = 8;
const HARMLESS_GROUP = /white|allow|safe|trusted/i;

export function looksLikeJson(text: string): boolean {
  return /^\s*(\{|\[\s*(["{[\]/]|null|$))/.test(text);
}

export function jsonRows(text: string): Row[] {
  return entriesOf(parseJson(text), 0).map((entry, index) => ({ row: index + 1, text: entry }));
}

/** Comments, trailing commas and one value to a line are fine. Half a file is not. */
function parseJson(text: string): unknown {
  const lines = () => text.split("\n").filter((line) => line.trim() !== "");
  const strict =
    attempt(() => JSON.parse(text)) ?? attempt(() => lines().map((line) => JSON.parse(line)));
  if (strict !== undefined) return strict;

  const errors: ParseError[] = [];
  const lenient = attempt(() => parse(text, errors, { allowTrailingComma: true }));
  const [error] = errors;
  if (error === undefined) return lenient;
  const line = text.slice(0, error.offset).split("\n").length;
  throw new UnreadableListError(
    `its JSON is broken or cut short at line ${line} (${printParseErrorCode(error.error)})`,
  );
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function entriesOf(value: unknown, depth: number): string[] {
  if (typeof value === "string") return [value];
  if (depth > MAX_DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((item) => entriesOfItem(item, depth + 1));
  return isRecord(value) ? entriesOfObject(value, depth + 1) : [];
}

/** Each item of an array is at least one row, so that one without an address is counted. */
function entriesOfItem(item: unknown, depth: number): string[] {
  const entries = entriesOf(item, depth);
  const isLabelledRow = Array.isArray(item) && entries.some(isAddressCell);
  if (isLabelledRow) return entries.filter((entry) => isAddressCell(entry) || /^0x/i.test(entry));
  if (entries.length > 0) return Array.isArray(item) ? [entries.join(", ")] : entries;
  return [isRecord(item) || Array.isArray(item) ? "an entry with no address" : String(item)];
}

function entriesOfObject(object: Record<string, unknown>, depth: number): string[] {
  const keys = Object.keys(object);
  if (keys.some(isAddressCell)) return keys.filter((key) => object[key] !== false);

  const fields = keys
    .filter((key) => !HARMLESS_GROUP.test(key))
    .map((key) => ({ key, value: object[key] }));
  const holders = fields.filter(
    ({ value }) => typeof value === "string" || typeof value === "object",
  );
  const named = namedForAddresses(holders, ({ key }) => key);
  if (named) return entriesOf(named.value, depth);

  const groups = holders
    .map((field) => ({ ...field, entries: entriesOf(field.value, depth) }))
    .filter(({ entries }) => entries.some(isAddressCell));
  // Beside a group of addresses, a lone one is about the list, such as who keeps it.
  const nested = groups.filter(({ value }) => typeof value !== "string");
  if (nested.length > 0) return nested.flatMap(({ entries }) => entries);
  // At the top, labels map to addresses. Further in, two in one record play different parts.
  if (groups.length > 1 && depth > 1) throw ambiguous(groups.map(({ key }) => key));
  return groups.flatMap(({ entries }) => entries);
}
