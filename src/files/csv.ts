// This build needs no `Buffer`, which Workers lack.
import { type Options, parse } from "csv-parse/browser/esm/sync";
import { describeError } from "../core/errors.ts";
import { shorten } from "../core/text.ts";
import { FileError } from "./text.ts";

export const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLED_CHARACTERS = 64 * 1024;

export interface CsvRow {
  /** The line of the file on which the row ends. */
  line: number;
  cells: string[];
}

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
  const sample = text.slice(0, SAMPLED_CHARACTERS);
  const counts = DELIMITERS.map((delimiter) => {
    const before = `[${delimiter}][ "']{0,4}(\\w+:){0,2}${entry}`;
    return (
      sample.match(new RegExp(`${before}|${entry}[ "']{0,4}[${delimiter}]`, "gi"))?.length ?? 0
    );
  });
  const most = Math.max(...counts);
  return most > 0 ? DELIMITERS[counts.indexOf(most)] : undefined;
}

/** Quotes may stand inside a cell, unless one is left open and hides a row that has an `entry`. */
export function parseEntryRows(text: string, delimiter: string, entry: string): CsvRow[] {
  const rows = parseCsv(text, { delimiter, relax_quotes: true });
  const hiddenRow = new RegExp(`\\n(.*[${delimiter}])? *${entry} *([${delimiter}]|$)`, "im");
  const hiding = rows.find(({ cells }) => cells.some((cell) => hiddenRow.test(cell)));
  if (hiding === undefined) return rows;
  throw new FileError(
    `its CSV is broken: a cell that ends on line ${hiding.line} holds further rows. Look for a stray quote`,
  );
}
