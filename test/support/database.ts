import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { readMigrations } from "../../devnet/worker/project-files.ts";
import { applyMigrations } from "../../src/db/apply-migrations.ts";
import { openDatabase } from "../../src/db/database.ts";

/** A real, migrated D1 for code that runs in the test's own process. */
export async function startDatabase() {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: "export default {}",
      compatibilityDate: "2026-12-01",
      d1Databases: ["DB"],
      cf: false,
    }),
  );
  const d1 = await miniflare.getD1Database("DB");
  await applyMigrations(d1, readMigrations());
  return { d1, db: openDatabase(d1), stop: () => miniflare.dispose() };
}
