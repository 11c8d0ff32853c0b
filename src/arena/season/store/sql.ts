export type SqlValue = string | number | null;

/** A season's own SQLite database. Nothing here awaits, so nothing can interleave with it. */
export interface Sql {
  /** Runs one statement, and gives its rows. */
  query<Row = never>(statement: string, ...parameters: SqlValue[]): Row[];
  /** Keeps all that `work` wrote, or none of it if it throws. */
  transaction<T>(work: () => T): T;
}

/** A WHERE clause from the conditions whose parameter is given. */
export function whereGiven(conditions: Record<string, SqlValue | undefined>) {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  return {
    clause: given.map(([condition]) => condition).join(" and ") || "true",
    parameters: given.map(([, value]) => value ?? null),
  };
}

/** The values of a statement that selects one column, named `json`. */
export function queryJson<T>(sql: Sql, statement: string, ...parameters: SqlValue[]): T[] {
  return sql.query<{ json: string }>(statement, ...parameters).map((row) => JSON.parse(row.json));
}
