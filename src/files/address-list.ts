import { type JSONPath, type JSONVisitor, visit } from "jsonc-parser";
import { counted, shorten } from "../core/text.ts";
import { lowerAddress } from "../protocol/address.ts";
import { findDelimiter, parseEntryRows } from "./csv.ts";
import { FileError, foldName, readFileText } from "./text.ts";

/** `row` is a line of text, or a position in a JSON array. */
export type Entry = { row: number; text: string };
/** A field is a column of a CSV file, or a path of keys in a JSON file. */
type AddCell = (field: string, row: number, cell: string) => void;

const ADDRESS = "0x[0-9a-f]{40}";
/** An address, perhaps mistyped, after any quotes or chain prefix. A domain `0x….io` is none. */
const ENTRY =
  /[\s\p{Cf}"'`‘’“”=*,;|-]*(?:[\w-]{1,32}:){0,2}(0x[0-9a-z]{20,50})(?![0-9a-z]|[\w-]{0,63}\.[a-z])/giuy;
/** Addresses under such a JSON key may be good ones, so they are read only on request. */
const ALLOW_LIST = /white|allow|(?<!un)(safe|trusted)/;
/** More than 32 MiB of addresses can fill. A file of tiny cells would take gigabytes. */
const MAX_CELLS = 4_000_000;

/** Lists are often re-cased by hand, so a wrong checksum does not make a row bad. */
const isAddress = ({ text }: Entry) => /^0x[0-9a-f]{40}$/i.test(text);
const hasEntry = (cell: string) => cell.search(ENTRY) === 0;
const distinct = (entries: Entry[]) => new Set(entries.map(({ text }) => lowerAddress(text)));

/** `wanted` is a field's name, a column's number, or the start of names followed by `*`. */
export function parseList(bytes: Uint8Array, wanted?: string) {
  // Comment lines are emptied, not removed, so that line numbers stay true.
  const text = readFileText(bytes).replace(/^[ \t]*(#|\/\/).*/gm, "");
  if (/^\s*<(!doctype|html|\?xml)/i.test(text)) throw new FileError("it is a web page");
  const cellCount = text.replace(/[^\n,;\t|]+/g, "").length;
  if (cellCount > MAX_CELLS) throw new FileError(`it has over ${counted(MAX_CELLS, "cell")}`);

  const fields = new Map<string, Entry[]>();
  const add: AddCell = (field, row, cell) => {
    const entries = fields.get(field.toLowerCase()) ?? [];
    fields.set(field.toLowerCase(), entries);
    if (!hasEntry(cell)) entries.push({ row, text: cell.trim() });
    for (const [, text = ""] of cell.matchAll(ENTRY)) entries.push({ row, text });
  };
  const isJson = /^\s*(\{|\[\s*(["{[\]/]|null|$))/.test(text);
  if (isJson) readJson(text, add);
  else readRows(text, add, /^\d+$/.test(wanted ?? ""));

  const entries = chooseEntries(fields, wanted && foldName(wanted), isJson);
  const addresses = [...distinct(entries.filter(isAddress))].sort();
  const written = new Set(text.toLowerCase().match(new RegExp(`${ADDRESS}(?![0-9a-z])`, "g")));
  const badRows = entries.filter((entry) => !isAddress(entry));
  return { addresses, badRows, leftOutCount: Math.max(0, written.size - addresses.length) };
}

function chooseEntries(all: Map<string, Entry[]>, wanted: string | undefined, isJson: boolean) {
  const fields = [...all].filter(([, entries]) => entries.some(isAddress));
  if (fields.length === 0) throw new FileError("it holds no address (0x and 40 hex digits)");
  const chosen = fields.filter(([name, entries]) => {
    if (wanted?.endsWith("*")) return foldName(`${name}.`).startsWith(wanted.slice(0, -1));
    if (wanted) return foldName(name) === wanted;
    if (isJson && ALLOW_LIST.test(name)) return false;
    return fields.length === 1 || isMainField(name, entries, fields);
  });
  if (chosen.length > 0) return chosen.flatMap(([, entries]) => entries);

  const names = fields.slice(0, 4).map(([name]) => `"${shorten(name, 40)}"`);
  if (fields.length > 4) names.push(counted(fields.length - 4, "other"));
  const remedy = "Choose one as NAME:FIELD=LOCATION, or take all as NAME:*=LOCATION";
  throw new FileError(`it has addresses under ${names.join(" and ")}. ${remedy}`);
}

/** A field named `address` is the list, if every record has it and it holds half or more. */
function isMainField(name: string, entries: Entry[], fields: [string, Entry[]][]): boolean {
  const parent = /^(.*\.|)address$/.exec(name)?.[1];
  if (parent === undefined || !fields.every(([other]) => other.startsWith(parent))) return false;
  const all = fields.flatMap(([, each]) => each.filter(isAddress));
  const rows = new Set(entries.map(({ row }) => row));
  return all.every(({ row }) => rows.has(row)) && distinct(entries).size * 2 >= distinct(all).size;
}

/** Comments, trailing commas and one object to a line are fine. Half a file is not. */
function readJson(text: string, add: AddCell): void {
  const onValue = (path: JSONPath, literal?: unknown) => {
    if (path.length > 16) throw new FileError("it nests deeper than 16 levels");
    const row = (path.find((key) => typeof key === "number") ?? 0) + 1;
    const keys = path.flatMap((key, at) => {
      // An array in an array is a row, so its indexes number its columns.
      if (typeof key === "number") return typeof path[at - 1] === "number" ? `${key + 1}` : [];
      return key;
    });
    // Where an address is a key, its value describes it, and `false` takes it off the list.
    const key = keys.find(hasEntry);
    if (!key && literal !== undefined) add(keys.join("."), row, String(literal));
    if (key && key === path.at(-1) && literal !== false) add(keys.slice(0, -1).join("."), row, key);
  };
  const visitor: JSONVisitor = {
    onArrayBegin: (_offset, _length, _line, _column, path) => onValue(path()),
    onObjectBegin: (_offset, _length, _line, _column, path) => onValue(path()),
    onLiteralValue: (value, _offset, _length, _line, _column, path) => onValue(path(), value),
    onError(_code, _offset, _length, line) {
      throw new FileError(`its JSON is broken or cut short at line ${line + 1}`);
    },
  };
  const joined = text.replace(/\}(?=[ \t]*\n\s*\{)/g, "},");
  visit(joined === text ? text : `[${joined}\n]`, visitor, { allowTrailingComma: true });
}

/** Titles are passed over. A file without columns is one field, whose lines may have labels. */
function readRows(text: string, add: AddCell, isByNumber: boolean): void {
  const delimiter = findDelimiter(text, ADDRESS);
  const rows = delimiter
    ? parseEntryRows(text, delimiter, ADDRESS)
    : text.split("\n").flatMap((line, at) => (line.trim() ? { line: at + 1, cells: [line] } : []));
  const startOf = (line: string) => line.search(/(?<![\w/]|\s(#|\/\/).{0,200})0x\w{20,50}\b/i);
  const firstRow = rows.findIndex(({ cells }) => startOf(cells.join(" ")) !== -1);
  const titles = rows.slice(0, firstRow);
  const header = titles.findLast(({ cells }) => cells.map(foldName).includes("address"));
  const { line: headerLine = 0, cells: names = [] } = header ?? titles.at(-1) ?? {};
  const hasColumns = rows.some(({ cells }) => cells[1] && !cells.filter(Boolean).every(hasEntry));

  for (const { line, cells } of rows.filter(({ line }) => line > headerLine)) {
    const whole = cells.join(" ");
    const columns = hasColumns ? cells : [whole.slice(Math.max(0, startOf(whole)))];
    for (const [at, cell] of columns.entries()) {
      add((!isByNumber && names[at]?.trim()) || `${at + 1}`, line, cell);
    }
  }
}
