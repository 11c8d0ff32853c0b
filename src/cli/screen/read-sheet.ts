import { parse } from "csv-parse/sync";
import { bytesToHex } from "viem/utils";
import { describeError } from "../../core/errors.ts";
import { counted, decodeSavedText, shorten, withoutFence } from "../../core/text.ts";
import { findChain } from "../../protocol/chains.ts";
import { parseWalletRef } from "../../protocol/wallet-ref.ts";
import { UsageError } from "../io.ts";
import { readUserFile } from "../read-user-file.ts";

const MAX_BYTES = 16 * 2 ** 20;
const MAX_ROWS = 50_000;
const DELIMITERS = [",", ";", "\t", "|"];
const SNIFFED_LINES = 200;
/** Zip (so .xlsx and .ods too), and .xls. */
const WORKBOOK_SIGNATURES = ["0x504b0304", "0xd0cf11e0"];

const ADDRESS_OR_ID = String.raw`(?:0x[0-9a-f]{40}|erc8004:\w+:\d+)`;
const WALLET_HEADER = /^((agent)?wallet(address)?|(agent)?address)$/;
const CHAIN_HEADER = /^(chain|chainid|network)$/;

/** Added by `--csv`, whose output can be screened again. */
export const WALLET_RESULT_COLUMN = "tr_wallet";

export interface SheetRow {
  /** The line of the file on which the row ends. */
  line: number;
  cells: string[];
}

export interface Sheet {
  delimiter: string;
  hasByteOrderMark: boolean;
  /** Empty when the sheet has none. */
  header: string[];
  /** Every row under the header that is not blank. `entry` is what names its wallet. */
  rows: (SheetRow & { entry: string; chainError?: string })[];
  /** What was decided without being asked, for the user to see. */
  notes: string[];
}

/** Reads a list of addresses or agent ids, alone or in a column among the user's others. */
export async function readSheet(path: string, wantedColumn?: string): Promise<Sheet> {
  const bytes = await readUserFile(path, MAX_BYTES);
  try {
    return parseSheet(bytes, wantedColumn);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`Cannot use ${path}: ${error.message}`);
  }
}

export function parseSheet(bytes: Uint8Array, wantedColumn?: string): Sheet {
  const text = toText(bytes);
  const delimiter = findDelimiter(text);
  const all = splitRows(text, delimiter);
  const firstWallet = all.findIndex(({ cells }) => cells.some(isWalletAttempt));
  if (firstWallet === -1) {
    throw new UsageError(
      "it holds no address (0x and 40 hex digits) or agent id (erc8004:8453:7).",
    );
  }
  const headerIndex = findHeader(all.slice(0, firstWallet));
  const header = all[headerIndex]?.cells ?? [];
  const body = all.slice(headerIndex + 1).filter(({ cells }) => cells.join() !== header.join());
  if (body.length > MAX_ROWS)
    throw new UsageError(`it has over ${counted(MAX_ROWS, "row")}. Split it.`);

  const notes =
    headerIndex > 0
      ? [`The header is on line ${all[headerIndex]?.line}, and what is above it is left out.`]
      : [];
  const column =
    wantedColumn === undefined
      ? findColumn(header, body, notes)
      : namedColumn(header, body, wantedColumn);
  const chainColumn = header.findIndex((name) => CHAIN_HEADER.test(fold(name)));
  if (chainColumn !== -1)
    notes.push(`Each address's chain is taken from ${label(header, chainColumn)}.`);

  const rows = body.map((row) => ({
    ...row,
    ...withChain(row.cells[column] ?? "", row.cells[chainColumn]?.trim() ?? ""),
  }));
  const hasByteOrderMark = /^0x(efbbbf|fffe|feff)/.test(bytesToHex(bytes.subarray(0, 3)));
  return { delimiter, hasByteOrderMark, header, rows, notes };
}

function toText(bytes: Uint8Array): string {
  if (bytes.length > MAX_BYTES)
    throw new UsageError(`it is over ${MAX_BYTES / 2 ** 20} MiB. Split it.`);
  if (WORKBOOK_SIGNATURES.includes(bytesToHex(bytes.subarray(0, 4)))) {
    throw new UsageError("it is a workbook or an archive. Save the sheet as CSV.");
  }
  // Excel's `sep=` line and comments are emptied, not removed, so that line numbers stay true.
  const text = withoutFence(decodeSavedText(bytes))
    .replace(/^"?sep=."?$/im, "")
    .replace(/^[ \t]*(#[ \t](?![ \t]*[,;\t|])|#(?=0x)|\/\/).*/gm, "");
  if (/^\s*(<[!?a-z]|\{\s*"|\[\s*["{])/i.test(text)) {
    throw new UsageError("it is HTML, XML or JSON. Save it as CSV, or with one wallet to a line.");
  }
  return text;
}

/** The one that most often stands beside a wallet. To count them all would count names' commas. */
function findDelimiter(text: string): string {
  const start = text.split("\n", SNIFFED_LINES).join("\n");
  const counts = DELIMITERS.map((delimiter) => {
    const beside = `[${delimiter}][ "']{0,4}(\\w+:){0,2}${ADDRESS_OR_ID}|${ADDRESS_OR_ID}[ "']{0,4}[${delimiter}]`;
    return start.match(new RegExp(beside, "gi"))?.length ?? 0;
  });
  return DELIMITERS[counts.indexOf(Math.max(...counts))] ?? ",";
}

function splitRows(text: string, delimiter: string): SheetRow[] {
  const swallowedRow = new RegExp(
    `\\n(.*[${delimiter}])? *${ADDRESS_OR_ID} *([${delimiter}]|$)`,
    "im",
  );
  const rows: SheetRow[] = [];
  const keep = (cells: string[], { lines: line }: { lines: number }) => {
    if (cells.some((cell) => swallowedRow.test(cell))) {
      throw new Error(
        `a cell that ends on line ${line} holds further rows. Look for a stray quote`,
      );
    }
    // Rows of delimiters alone, and the rule under a Markdown table's header, hold nothing.
    if (cells.some((cell) => /[^\s:-]/.test(cell))) rows.push({ line, cells });
    return null;
  };
  try {
    parse(text, { delimiter, relax_quotes: true, relax_column_count: true, on_record: keep });
  } catch (error) {
    throw new UsageError(`its CSV is broken: ${shorten(describeError(error), 200)}.`);
  }
  return rows;
}

/** A mistyped address counts too, so that its row is reported and never taken for a header. */
function isWalletAttempt(cell: string): boolean {
  return isWallet(cell) || /^\W*(\w+:){0,2}(0x[0-9a-f]{6}|erc8004:)/i.test(cell);
}

function isWallet(cell: string): boolean {
  return !("error" in parseWalletRef(cell));
}

/** A title fills one cell, and a header several. Every row after the header is kept. */
function findHeader(rowsAbove: readonly SheetRow[]): number {
  const filled = rowsAbove.map(({ cells }) => cells.filter((cell) => cell.trim() !== "").length);
  const most = filled.reduce((left, right) => Math.max(left, right), 0);
  const named = rowsAbove.findIndex(
    ({ cells }, index) =>
      (filled[index] ?? 0) >= Math.min(2, most) &&
      cells.some((cell) => WALLET_HEADER.test(fold(cell))),
  );
  return named === -1 ? filled.indexOf(most) : named;
}

function findColumn(header: readonly string[], body: readonly SheetRow[], notes: string[]): number {
  const holding = new Set(
    body.flatMap(({ cells }) =>
      cells.flatMap((cell, index) => (isWalletAttempt(cell) ? [index] : [])),
    ),
  );
  const columns = [...holding]
    .filter((index) => header[index] !== WALLET_RESULT_COLUMN)
    .sort((left, right) => left - right);
  const named = columns.filter((index) => WALLET_HEADER.test(fold(header[index] ?? "")));
  const [chosen, ...others] = named.length === 1 ? named : columns;
  if (chosen === undefined || others.length > 0) {
    const labels = columns.slice(0, 10).map((index) => label(header, index));
    throw new UsageError(`there are wallets in ${labels.join(" and ")}. Choose one with --column.`);
  }
  if (columns.length > 1)
    notes.push(`Wallets are taken from ${label(header, chosen)}. --column chooses another.`);
  return chosen;
}

function namedColumn(header: readonly string[], body: readonly SheetRow[], wanted: string): number {
  const matches = header.flatMap((name, index) => (fold(name) === fold(wanted) ? [index] : []));
  if (matches.length > 1)
    throw new UsageError(`several columns are named "${wanted}". Give --column a number.`);
  const column = matches[0] ?? (/^[1-9]\d*$/.test(wanted) ? Number(wanted) - 1 : undefined);
  if (column === undefined) {
    const names = shorten(header.join(", "), 200);
    const known =
      header.length > 0 ? `Its columns are ${names}.` : "It has no header, so give a number.";
    throw new UsageError(`it has no column "${wanted}". ${known}`);
  }
  if (!body.some(({ cells }) => isWalletAttempt(cells[column] ?? ""))) {
    throw new UsageError(`${label(header, column)} holds no address or agent id.`);
  }
  return column;
}

/** To ignore a chain column would give a wallet's grade on Base for its grade on Ethereum. */
function withChain(cell: string, chain: string): { entry: string; chainError?: string } {
  const ref = parseWalletRef(cell);
  if (chain === "" || !("address" in ref)) return { entry: cell };
  const chainId = findChain(chain.replace(/^eip155:/i, ""));
  if (chainId === undefined) {
    return {
      entry: cell,
      chainError: `Its chain is "${shorten(chain, 40)}". Use base or ethereum.`,
    };
  }
  if (ref.chainId === undefined) return { entry: `${chainId}:${ref.address}` };
  return ref.chainId === chainId
    ? { entry: cell }
    : { entry: cell, chainError: "The address and the chain column name different chains." };
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_"'-]/g, "");
}

function label(header: readonly string[], index: number): string {
  const name = header[index]?.trim();
  return name ? `column ${index + 1} ("${shorten(name, 40)}")` : `column ${index + 1}`;
}
