import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Migration } from "../../src/db/apply-migrations.ts";

export const PROJECT_ROOT = join(import.meta.dirname, "..", "..");

export function readMigrations(): Migration[] {
  const folder = join(PROJECT_ROOT, "migrations");
  const names = readdirSync(folder).filter((name) => name.endsWith(".sql"));
  return names.sort().map((name) => ({ name, sql: readFileSync(join(folder, name), "utf8") }));
}
