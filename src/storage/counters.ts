import { inArray, sql } from "drizzle-orm";
import { type Database, jsonList, prepared } from "./database.ts";
import { counters } from "./schema/service.ts";

const selectCounters = prepared((db) =>
  db
    .select()
    .from(counters)
    .where(inArray(counters.name, jsonList(sql.placeholder("names")))),
);

/** Reads counters by name. One that never moved is zero. */
export async function readCounters<Name extends string>(
  db: Database,
  names: readonly Name[],
): Promise<Record<Name, number>> {
  const rows = await selectCounters(db).all({ names: JSON.stringify(names) });
  const values = new Map(rows.map((row) => [row.name, row.value]));
  const entries = names.map((name) => [name, values.get(name) ?? 0]);
  return Object.fromEntries(entries) as Record<Name, number>;
}

export function incrementCounter(db: Database, name: string) {
  return db
    .insert(counters)
    .values({ name, value: 1 })
    .onConflictDoUpdate({ target: counters.name, set: { value: sql`value + 1` } });
}
