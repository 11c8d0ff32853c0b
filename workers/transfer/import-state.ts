import { desc } from "drizzle-orm";
import { refuse } from "../../src/protocol/problem.ts";
import type { Database } from "../../src/storage/database.ts";
import { importSteps } from "../../src/storage/schema/service.ts";

export function findLastStep(db: Database) {
  return db.select().from(importSteps).orderBy(desc(importSteps.step)).limit(1).get();
}

export async function isImporting(db: Database): Promise<boolean> {
  return (await findLastStep(db))?.isFinished === false;
}

/** Intents are too many to spend a query on. A season that is there takes them, since it is whole. */
const WRITES_DURING_IMPORT = /^\/v1\/(admin\/import|arena\/)/;

/** A grade or a baseline that was made now could take the place of one that has yet to be loaded. */
export async function refuseWritesDuringImport(db: Database, request: Request): Promise<void> {
  if (request.method !== "POST" || WRITES_DURING_IMPORT.test(new URL(request.url).pathname)) return;
  if (await isImporting(db)) {
    refuse("unavailable", "The operator is importing this server's data. Try again later.", {
      retryAfterSeconds: 60,
    });
  }
}
