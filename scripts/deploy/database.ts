import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { readMigrations } from "../../src/cli/serve/built-worker.ts";
import { CREATE_MIGRATIONS_TABLE, pendingMigrations } from "../../src/storage/apply-migrations.ts";
import { queryWrangler, runWrangler } from "./wrangler.ts";

/** As in wrangler.toml. */
const DATABASE = "trackrecord";

export const namesSchema = z.array(z.object({ name: z.string() }).transform(({ name }) => name));

/** Says whether it had to be created. */
export async function ensureDatabase(): Promise<boolean> {
  const names = namesSchema.parse(await queryWrangler("d1", "list", "--json"));
  if (names.includes(DATABASE)) return false;
  await runWrangler("d1", "create", DATABASE);
  return true;
}

/**
 * Applies what is lacking, all or nothing, and gives its names. `wrangler d1 migrations apply`
 * sends SQL to an API that is reported to cut triggers at their first semicolon. An import does not.
 */
export async function migrate(scratchFolder: string): Promise<string[]> {
  const execute = ["d1", "execute", DATABASE, "--remote"];
  const sql = `${CREATE_MIGRATIONS_TABLE}; select name from d1_migrations`;
  const [, { results: applied }] = z
    .tuple([z.unknown(), z.object({ results: namesSchema })])
    .parse(await queryWrangler(...execute, "--json", "--command", sql));

  const pending = pendingMigrations(applied, readMigrations());
  if (pending.length === 0) return [];

  const file = join(scratchFolder, "migrations.sql");
  const parts = pending.map(({ name, sql }) => {
    const statements = sql.replaceAll("--> statement-breakpoint", "").replaceAll("\r\n", "\n");
    return `${statements}\nINSERT INTO d1_migrations (name) VALUES ('${name}');\n`;
  });
  await writeFile(file, parts.join(""));
  await runWrangler(...execute, "--yes", "--file", file);
  return pending.map(({ name }) => name);
}
