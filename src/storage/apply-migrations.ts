export interface Migration {
  /** The file's name, such as `0000_initial.sql`. */
  name: string;
  sql: string;
}

export const CREATE_MIGRATIONS_TABLE = `create table if not exists d1_migrations (
  id integer primary key autoincrement,
  name text unique,
  applied_at timestamp default current_timestamp not null
)`;

/** Old code must not write to a schema that it does not know. */
export function pendingMigrations(applied: readonly string[], known: readonly Migration[]) {
  const unknown = applied.find((name) => !known.some((migration) => migration.name === name));
  if (unknown !== undefined) {
    throw new Error(`The database has ${unknown}, so a newer release wrote it. Run that release.`);
  }
  return known.filter(({ name }) => !applied.includes(name));
}

/**
 * Applies what a local database lacks, each migration whole or not at all. It keeps wrangler's own
 * `d1_migrations` table, so either tool can carry on from the other.
 */
export async function applyMigrations(binding: D1Database, migrations: readonly Migration[]) {
  await binding.prepare(CREATE_MIGRATIONS_TABLE).run();
  const { results } = await binding
    .prepare("select name from d1_migrations")
    .all<{ name: string }>();
  const applied = results.map((row) => row.name);

  for (const { name, sql } of pendingMigrations(applied, migrations)) {
    const statements = sql.split("--> statement-breakpoint").filter((text) => text.trim() !== "");
    await binding.batch([
      ...statements.map((text) => binding.prepare(text)),
      binding.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
