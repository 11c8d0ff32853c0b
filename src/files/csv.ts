// This build needs no `Buffer`, which Workers lack.
import { type Options, parse } from "csv-parse/browser/esm/sync";
import { describeError } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import { FileError } from "./text.ts";

export const DELIMITERS = [",", ";", "\t", "|"];

/** `line` is the line of the file on which the row ends. */
export type CsvRow = { line: number; cells: string[] };

/** Rows of delimiters alone, and the rule under a Markdown table's header, are left out. */
export function parseCsv(text: string, options: Options): CsvRow[] {
  const rows: CsvRow[] = [];
  const keep = (cells: string[], { lines: line }: { lines: number }) => {
    if (cells.some((cell) => /[^\s:-]/.test(cell))) rows.push({ line, cells });
    return null;
  };
  try {
    parse(text, { ...options, relax_column_count: true, on_record: keep });
  } catch (error) {
    throw new FileError(`its CSV is broken: ${shorten(describeError(error), 200)}`);
  }
  return rows;
}

/** The one most often beside `entry`, a pattern. To count them all would count names' commas. */
export function findDelimiter(text: string, entry: string): string | undefined {
  const count = (delimiter: string) => {
    const beside = `[${delimiter}][ "']{0,4}(\\w+:){0,2}${entry}|${entry}[ "']{0,4}[${delimiter}]`;
    return text.slice(0, 64 * 1024).match(new RegExp(beside, "gi"))?.length ?? 0;
  };
  return DELIMITERS.filter(count).sort((left, right) => count(right) - count(left))[0];
}

/** Quotes may stand inside a cell, unless one is left open and hides a row that has an `entry`. */
export function parseEntryRows(text: string, delimiter: string, entry: string): CsvRow[] {
  const rows = parseCsv(text, { delimiter, relax_quotes: true });
  const hiddenRow = new RegExp(`\\n(.*[${delimiter}])? *${entry} *([${delimiter}]|$)`, "im");
  const hiding = rows.find(({ cells }) => cells.some((cell) => hiddenRow.test(cell)));
  if (hiding) throw new FileError(`a stray quote joins several rows, up to line ${hiding.line}`);
  return rows;
}
