import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { PROJECT_ROOT, readMigrations } from "../../devnet/worker/project-files.ts";
import { pendingMigrations } from "../../src/storage/apply-migrations.ts";
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";

const MIGRATIONS = join(PROJECT_ROOT, "migrations");

function drizzleKit(cwd, ...args) {
  const bin = join(PROJECT_ROOT, "node_modules/drizzle-kit/bin.cjs");
  const schema = ["--dialect", "sqlite", "--schema", join(PROJECT_ROOT, "src/storage/schema")];
  return run(process.execPath, [bin, ...args, ...schema], { cwd });
}

/** Columns and indexes as SQLite sees them. Triggers and the search index are not drizzle's. */
function describeTables(script) {
  using db = new DatabaseSync(":memory:");
  db.exec(script);
  const columns = db.prepare(`
    select t.name as tableName, c.name, c.type, c."notnull", c.dflt_value, c.pk
    from pragma_table_list t, pragma_table_info(t.name) c
    where t.type = 'table' order by 1, 2`);
  const indexes = db.prepare("select sql from sqlite_master where type = 'index' order by name");
  return { columns: columns.all(), indexes: indexes.all() };
}

test("drizzle's journal has every migration, so the next one is numbered after them", () => {
  const { entries } = JSON.parse(readFileSync(join(MIGRATIONS, "meta/_journal.json"), "utf8"));
  expect(entries.map(({ idx, tag }) => [idx, `${tag}.sql`])).toEqual(
    readMigrations().map(({ name }, index) => [index, name]),
  );
});

test("db:generate finds nothing to migrate", async () => {
  const folder = newFolder();
  cpSync(MIGRATIONS, join(folder, "out"), { recursive: true });
  const { stdout } = await drizzleKit(folder, "generate", "--out", "out");
  expect(stdout).toContain("No schema changes");
  expect(readdirSync(join(folder, "out"))).toEqual(readdirSync(MIGRATIONS));
});

test("the migrations build the tables that the schema declares", async () => {
  const declared = describeTables((await drizzleKit(newFolder(), "export")).stdout);
  const scripts = readMigrations().map(({ sql }) => sql);
  expect(describeTables(scripts.join("\n"))).toEqual(declared);
});

test("a database that a newer release wrote is refused", () => {
  const known = readMigrations();
  expect(pendingMigrations([known[0].name], known)).toEqual(known.slice(1));
  expect(() => pendingMigrations(["9999_later.sql"], known)).toThrow("a newer release wrote it");
});
