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

/**
 * Applies what a local database lacks, each migration whole or not at all. It keeps wrangler's own
 * `d1_migrations` table, so either tool can carry on from the other.
 */
export async function applyMigrations(binding: D1Database, migrations: readonly Migration[]) {
  await binding.prepare(CREATE_MIGRATIONS_TABLE).run();
  const { results } = await binding
    .prepare("select name from d1_migrations")
    .all<{ name: string }>();
  const applied = new Set(results.map((row) => row.name));

  for (const { name, sql } of migrations.filter((migration) => !applied.has(migration.name))) {
    const statements = sql.split("--> statement-breakpoint").filter((text) => text.trim() !== "");
    await binding.batch([
      ...statements.map((text) => binding.prepare(text)),
      binding.prepare("insert into d1_migrations (name) values (?)").bind(name),
    ]);
  }
}
