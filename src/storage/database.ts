import { Placeholder, type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";

export type Database = DrizzleD1Database;
export type Statement = BatchItem<"sqlite">;

const opened = new WeakMap<D1Database, Database>();

/** The same binding gives the same object, so that prepared queries outlive a request. */
export function openDatabase(binding: D1Database): Database {
  const db = opened.get(binding) ?? drizzle(binding);
  opened.set(binding, db);
  return db;
}

/** Commits all of the statements or none. D1 has no other kind of transaction. */
export async function commit(db: Database, statements: readonly Statement[]): Promise<void> {
  const [first, ...rest] = statements;
  if (first) await db.batch([first, ...rest]);
}

/** A list for `inArray` that takes one bound parameter, since D1 allows only 100. */
export function jsonList(values: readonly (string | number)[] | Placeholder): SQL {
  const json = values instanceof Placeholder ? values : JSON.stringify(values);
  return sql`(select value from json_each(${json}))`;
}
