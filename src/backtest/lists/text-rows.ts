import { parse } from "csv-parse/sync";
import { describeError } from "../../core/errors.ts";
import {
  ambiguous,
  isAddressCell,
  namedForAddresses,
  type Row,
  UnreadableListError,
} from "./rows.ts";

const SEPARATORS = [",", ";", "\t", "|"];
const SNIFFED_CHARACTERS = 64 * 1024;
const ADDRESS = "0x[0-9a-f]{40}";

interface Line {
  row: number;
  cells: string[];
}

/** The rows of a file of lines or columns, without its title and header. */
export function textRows(text: string): Row[] {
  const separator = findSeparator(text.slice(0, SNIFFED_CHARACTERS));
  const lines = separator === undefined ? splitIntoWords(text) : splitIntoCells(text, separator);
  const start = findFirstRow(lines);
  const body = lines.slice(start);
  const column = separator && findColumn(lines[start - 1]?.cells ?? [], body);
  return body.flatMap(({ row, cells }) => {
    const entries = typeof column === "number" ? [cells[column] ?? ""] : entriesIn(cells);
    return entries.map((entry) => ({ row, text: entry || "an empty cell" }));
  });
}

/** A broken address is a bad row, not a title, and so is anything under an "address" header. */
function findFirstRow(lines: readonly Line[]): number {
  const hasCell = (pattern: RegExp) => (line: Line) =>
    line.cells.some((cell) => pattern.test(cell));
  const firstAttempt = lines.findIndex(hasCell(/0x[0-9a-f]{20}/i));
  if (firstAttempt === -1) return lines.length;
  const header = lines.slice(0, firstAttempt).findLastIndex(hasCell(/^\s*address\s*$/i));
  return header === -1 ? firstAttempt : header + 1;
}

/** The one that most often stands beside an address. Counting them all would count names' commas. */
function findSeparator(text: string): string | undefined {
  const [likeliest] = SEPARATORS.map((separator) => {
    const beside = `[${separator}][ "']{0,4}${ADDRESS}|${ADDRESS}[ "']{0,4}[${separator}]`;
    return { separator, count: text.match(new RegExp(beside, "gi"))?.length ?? 0 };
  }).sort((a, b) => b.count - a.count);
  return likeliest?.count ? likeliest.separator : undefined;
}

function splitIntoWords(text: string): Line[] {
  return text.split("\n").flatMap((line, index) => {
    const cells = line.replace(/\s(#|\/\/).*/, "").match(/[^\s=]+/g);
    return cells ? [{ row: index + 1, cells }] : [];
  });
}

function splitIntoCells(text: string, delimiter: string): Line[] {
  const lines: Line[] = [];
  const keep = (cells: string[], { lines: row }: { lines: number }) => {
    if (cells.some((cell) => cell.split("\n").slice(1).some(isAddressCell))) {
      throw new Error(`a quote that is left open hides rows before line ${row}`);
    }
    // Rows of separators alone, and the rule under a Markdown table's header, hold nothing.
    if (cells.some((cell) => /[^\s:-]/.test(cell))) lines.push({ row, cells });
    return null;
  };
  try {
    parse(text, { delimiter, relax_quotes: true, relax_column_count: true, on_record: keep });
  } catch (error) {
    throw new UnreadableListError(`its CSV is broken: ${describeError(error)}`);
  }
  return lines;
}

/** Undefined when the addresses have no column of their own, as when a line holds several. */
function findColumn(header: readonly string[], body: readonly Line[]): number | undefined {
  const counts = new Map<number, number>();
  for (const { cells } of body) {
    for (const [column, cell] of cells.entries()) {
      if (isAddressCell(cell)) counts.set(column, (counts.get(column) ?? 0) + 1);
    }
  }
  const columns = [...counts.keys()];
  if (columns.length === 1) return columns[0];
  if (header.length < 2) return undefined;

  const nameOf = (column: number) => header[column] ?? "";
  const named = namedForAddresses(columns, nameOf);
  const wellFilled = columns.filter((column) => (counts.get(column) ?? 0) > body.length / 2);
  if (named === undefined && wellFilled.length > 1) throw ambiguous(wellFilled.map(nameOf));
  return named ?? wellFilled[0];
}

/** Every address in a run of them. Once a label has come between, one is only being mentioned. */
function entriesIn(cells: readonly string[]): string[] {
  const isAttempt = (cell: string) => isAddressCell(cell) || /^\W*0x/i.test(cell);
  const filled = cells.filter((cell) => cell.trim() !== "");
  const first = filled.findIndex(isAttempt);
  if (first === -1) return [filled.join(" ")];
  const end = filled.findIndex((cell, index) => index > first && !isAttempt(cell));
  return filled.slice(first, end === -1 ? undefined : end);
}
