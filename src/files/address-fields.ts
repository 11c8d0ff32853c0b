import { type JSONPath, printParseErrorCode, visit } from "jsonc-parser";
import { counted, inertText, shorten } from "../core/text.ts";
import { type CsvRow, findDelimiter, parseEntryRows } from "./csv.ts";
import { FileError, foldName } from "./text.ts";

export const ADDRESS = "0x[0-9a-f]{40}";
export const BAD_ROWS_SHOWN = 5;

const MAX_DEPTH = 16;
const MAX_FIELDS = 200_000;

/** Quotes and marks that editors and spreadsheets leave, a chain prefix, and a remark after. */
const ADDRESS_CELL =
  /^[\s\p{Cf}"'`‘’“”=*-]*(?:[a-z0-9][a-z0-9-]{0,31}:){0,2}(0x[0-9a-f]{40})(?![0-9a-z])/iu;
/** A key that is an address, perhaps a mistyped one, and not a domain that begins with one. */
const ADDRESS_KEY = /^[^.]{0,70}0x[0-9a-z]{20,70}(?![\w.-])/i;

/** What one column of a CSV file holds, or one path of keys in a JSON file. */
export class Field {
  /** Lists are often re-cased by hand, so a wrong checksum does not make a row bad. */
  readonly addresses: string[] = [];
  readonly badRows: { row: number; text: string }[] = [];
  badRowCount = 0;
  /** How many of the JSON records that could have this field do not. */
  absences = 0;
  readonly name: string;
  readonly column: number | undefined;

  constructor(name: string, column?: number) {
    this.name = name;
    this.column = column;
  }

  /** Takes the addresses that a cell begins with. After other words, one is only mentioned. */
  add(row: number, cell: string): void {
    const address = ADDRESS_CELL.exec(cell);
    if (address) {
      const rest = cell
        .slice(address[0].length)
        .split(/[\s,;|]+/)
        .slice(1);
      const end = rest.findIndex((word) => !isAttempt(word));
      this.addresses.push(address[1] ?? "");
      for (const word of end === -1 ? rest : rest.slice(0, end)) this.add(row, word);
    } else if (this.badRowCount++ < BAD_ROWS_SHOWN) {
      this.badRows.push({ row, text: inertText(shorten(cell.trim(), 60)) || "an empty cell" });
    }
  }
}

/** A mistyped address counts, so that it is reported. */
const isAttempt = (cell: string) => ADDRESS_CELL.test(cell) || /^\W*0x/i.test(cell);

/** Comments, trailing commas and one object to a line are fine. Half a file is not. */
export function jsonFields(text: string): Field[] {
  const fields = new Map<string, Field>();
  const parents = new Map<Field, string>();
  const objectCounts = new Map<string, number>();
  const fieldAt = (path: JSONPath) => {
    const name = nameOf(path);
    const field = fields.get(foldName(name)) ?? new Field(name);
    if (fields.set(foldName(name), field).size <= MAX_FIELDS) return field;
    throw new FileError(`it has over ${counted(MAX_FIELDS, "key")}`);
  };
  // What stands under an address describes it.
  const isDescription = (path: JSONPath) => path.some((key) => ADDRESS_KEY.test(String(key)));
  const checkDepth = (path: JSONPath) => {
    if (path.length > MAX_DEPTH) throw new FileError(`it nests deeper than ${MAX_DEPTH} levels`);
  };

  const values = `[${text.trimEnd().replace(/\}(?=[ \t]*\n\s*\{)/g, "},")}\n]`;
  visit(
    values,
    {
      onArrayBegin: (_offset, _length, _line, _column, path) => checkDepth(path()),
      onObjectBegin(_offset, _length, _line, _column, path) {
        checkDepth(path());
        if (isDescription(path())) return;
        const name = foldName(nameOf(path()));
        objectCounts.set(name, (objectCounts.get(name) ?? 0) + 1);
      },
      onObjectProperty(key, _offset, _length, line, _column, path) {
        if (isDescription(path())) return;
        if (ADDRESS_KEY.test(key)) return fieldAt(path()).add(line + 1, key);
        const field = fieldAt([...path(), key]);
        parents.set(field, foldName(nameOf(path())));
        field.absences -= 1;
      },
      onLiteralValue(value, _offset, _length, line, _column, pathOf) {
        const path = pathOf();
        if (!isDescription(path)) return fieldAt(path).add(line + 1, String(value));
        // In { "0x…": false }, the address is not listed.
        const isUnlisted = value === false && !isDescription(path.slice(0, -1));
        if (isUnlisted && ADDRESS_CELL.test(String(path.at(-1)))) {
          fieldAt(path.slice(0, -1)).addresses.pop();
        }
      },
      onError(code, _offset, _length, line) {
        const place = `line ${Math.min(line + 1, text.trimEnd().split("\n").length)}`;
        throw new FileError(
          `its JSON is broken or cut short at ${place} (${printParseErrorCode(code)})`,
        );
      },
    },
    { allowTrailingComma: true },
  );
  for (const [field, parent] of parents) {
    field.absences = Math.max(0, field.absences + (objectCounts.get(parent) ?? 0));
  }
  return [...fields.values()];
}

/** Keys joined by dots. An array within an array is a row, so its places are numbered columns. */
function nameOf([, ...path]: JSONPath): string {
  return path
    .flatMap((key, index) => {
      if (typeof key === "string") return [key];
      return typeof path[index - 1] === "number" ? [String(key + 1)] : [];
    })
    .join(".");
}

/** The columns of a CSV file, or else one field for a file of lines. Titles are passed over. */
export function textFields(text: string): Field[] {
  const delimiter = findDelimiter(text, ADDRESS);
  const rows = delimiter ? parseEntryRows(text, delimiter, ADDRESS) : splitIntoWords(text);
  const start = findFirstRow(rows);
  const header = (delimiter && rows[start - 1]?.cells) || [];
  const body = rows.slice(start);
  // Addresses with no header and no labels are one run, however many stand on a line.
  const isBare = ({ cells }: CsvRow) =>
    !cells.some(isAttempt) || cells.every((cell) => isAttempt(cell) || !cell.trim());

  if (!delimiter || (header.length < 2 && body.every(isBare))) {
    const field = new Field(rows[start - 1]?.cells.join(" ") ?? "", 1);
    for (const { line, cells } of body) {
      field.add(
        line,
        cells
          .slice(Math.max(0, cells.findIndex(isAttempt)))
          .filter(Boolean)
          .join(" "),
      );
    }
    return [field];
  }
  const columns = new Set<number>();
  for (const { cells } of body) {
    for (const [index, cell] of cells.entries()) if (ADDRESS_CELL.test(cell)) columns.add(index);
  }
  if (columns.size > 100) throw new FileError("it has addresses in over 100 columns");
  return [...columns].map((index) => {
    const name = (header.length > 1 && header[index]?.trim()) || String(index + 1);
    const field = new Field(name, index + 1);
    for (const { line, cells } of body) field.add(line, cells[index] ?? "");
    return field;
  });
}

function splitIntoWords(text: string): CsvRow[] {
  return text.split("\n").flatMap((line, index) => {
    const cells = line.replace(/\s(#|\/\/).*/, "").match(/[^\s=]+/g);
    return cells ? [{ line: index + 1, cells }] : [];
  });
}

/** A broken address is a bad row, not a title, and so is anything under an "address" header. */
function findFirstRow(rows: readonly CsvRow[]): number {
  const hasCell = (pattern: RegExp) => (row: CsvRow) =>
    row.cells.some((cell) => pattern.test(cell));
  const firstAttempt = rows.findIndex(hasCell(/0x[0-9a-f]{20}/i));
  if (firstAttempt === -1) return rows.length;
  const header = rows.slice(0, firstAttempt).findLastIndex(hasCell(/^\s*address\s*$/i));
  return header === -1 ? firstAttempt : header + 1;
}
