// A season's tables, row by row, for export and import. It finds them by itself, so a new one is never left out.
import { assert } from "../../../core/errors.ts";
import { readProgress } from "./progress.ts";
import { hasSchema, migrate } from "./schema.ts";
import { queryJson, type Sql, type SqlValue } from "./sql.ts";

export interface TableRow {
  table: string;
  row: Record<string, SqlValue>;
}

export type StagedRow = TableRow & { position: number };

/** With rows of 64 KB at most, a page stays within a few megabytes. */
const ROWS_PER_PAGE = 50;

/** The columns of each of the season's own tables. */
function readTables(sql: Sql): Map<string, string[]> {
  const tables = sql.query<{ name: string }>(
    `select name from sqlite_master where type = 'table'
     and name not glob '_*' and name not glob 'sqlite_*' and name not glob 'transfer_*'
     and name <> 'schema_steps' order by name`,
  );
  const columnsOf = (table: string) =>
    sql.query<{ name: string }>(`pragma table_info(${table})`).map(({ name }) => name);
  return new Map(tables.map(({ name }) => [name, columnsOf(name)]));
}

function hasTable(sql: Sql, name: string): boolean {
  return sql.query("select 1 from sqlite_master where name = ?", name).length > 0;
}

/** Copies every row in one transaction, so that pages read later show the season at one instant. */
export function takeSnapshot(
  sql: Sql,
  snapshotId: string,
): { logPosition: number; hasResult: boolean } {
  return sql.transaction(() => {
    sql.query("drop table if exists transfer_out");
    sql.query("create table transfer_out (id integer primary key, json text not null)");
    sql.query("insert into transfer_out values (0, json_quote(?))", snapshotId);
    for (const [table, columns] of readTables(sql)) {
      const fields = columns.map((column) => `'${column}', "${column}"`).join(", ");
      sql.query(
        `insert into transfer_out (json)
         select json_object('table', '${table}', 'row', json_object(${fields})) from ${table}`,
      );
    }
    const [last] = sql.query<{ position: number }>("select max(position) as position from log");
    return { logPosition: last?.position ?? 0, hasResult: readProgress(sql).result !== null };
  });
}

/** The rows after the first `offset`. Null if that snapshot is gone, as it is after its last page. */
export function readSnapshot(sql: Sql, snapshotId: string, offset: number) {
  if (!hasTable(sql, "transfer_out")) return null;
  if (queryJson(sql, "select json from transfer_out where id = 0")[0] !== snapshotId) return null;
  const page = "select json from transfer_out where id > ? order by id limit ?";
  const rows = queryJson<TableRow>(sql, page, offset, ROWS_PER_PAGE);
  const isLast = rows.length < ROWS_PER_PAGE;
  if (isLast) sql.query("drop table transfer_out");
  return { rows, isLast };
}

/** Keeps rows aside, so that half a season is never opened. Safe to repeat. */
export function stageRows(sql: Sql, rows: readonly StagedRow[]): void {
  sql.transaction(() => {
    sql.query(
      "create table if not exists transfer_in (position integer primary key, json text not null)",
    );
    for (const { position, ...row } of rows) {
      sql.query("insert or replace into transfer_in values (?, ?)", position, JSON.stringify(row));
    }
  });
}

/** Makes the staged rows the season. It gives false, and does nothing, if there is one already. */
export function installRows(sql: Sql): boolean {
  if (hasSchema(sql)) return false;
  sql.transaction(() => {
    migrate(sql);
    const tables = readTables(sql);
    const staged =
      "select position, json from transfer_in where position > ? order by position limit ?";
    for (let after = -1; ; ) {
      const page = sql.query<{ position: number; json: string }>(staged, after, ROWS_PER_PAGE);
      if (page.length === 0) break;
      for (const { position, json } of page) {
        insertRow(sql, tables, JSON.parse(json));
        after = position;
      }
    }
    sql.query("drop table transfer_in");
  });
  return true;
}

function insertRow(sql: Sql, tables: Map<string, string[]>, { table, row }: TableRow): void {
  const columns = Object.keys(row);
  const isKnown =
    columns.length > 0 && columns.every((column) => tables.get(table)?.includes(column));
  assert(isKnown, `this release has the table ${table} and its columns`);
  const names = columns.map((column) => `"${column}"`).join(", ");
  const places = columns.map(() => "?").join(", ");
  sql.query(`insert into ${table} (${names}) values (${places})`, ...Object.values(row));
}
