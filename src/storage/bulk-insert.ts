import { getTableColumns, type InferInsertModel, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Database } from "./database.ts";

/** D1 allows 2 MB in a value, and a character can take three bytes. */
const MAX_JSON_CHARACTERS = 600_000;

/**
 * Insert statements that pass their rows as one JSON parameter each, since D1 allows only 100
 * parameters. Add a conflict clause to each if needed, then `commit` them.
 */
export function bulkInsert<Table extends SQLiteTable>(
  db: Database,
  table: Table,
  rows: readonly InferInsertModel<Table>[],
) {
  const columns: [string, SQLiteColumn][] = Object.entries(getTableColumns(table));
  const fields = sql.raw(columns.map((_, index) => `value ->> ${index}`).join(", "));
  const encodedRows = rows.map((row: Record<string, unknown>) =>
    JSON.stringify(columns.map(([key, column]) => driverValue(column, row[key]))),
  );
  // Without a WHERE, SQLite reads a following ON CONFLICT as part of a join.
  return packRows(encodedRows).map((json) =>
    db.insert(table).select(sql`select ${fields} from json_each(${json}) where true`),
  );
}

function driverValue(column: SQLiteColumn, given: unknown): unknown {
  const value = given === undefined ? column.default : given;
  return value === undefined || value === null ? null : column.mapToDriverValue(value);
}

function packRows(encodedRows: readonly string[]): string[] {
  const packs: string[][] = [];
  let length = Number.POSITIVE_INFINITY;
  for (const row of encodedRows) {
    if (length + row.length > MAX_JSON_CHARACTERS) {
      packs.push([]);
      length = 0;
    }
    packs.at(-1)?.push(row);
    length += row.length + 1;
  }
  return packs.map((pack) => `[${pack.join(",")}]`);
}
