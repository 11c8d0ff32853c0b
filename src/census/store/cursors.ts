import { eq } from "drizzle-orm";
import type { Database, Statement } from "../../storage/database.ts";
import { censusCursors } from "../../storage/schema/census.ts";

export type Cursor = typeof censusCursors.$inferSelect;

export async function readCursor(db: Database, name: string): Promise<Cursor | undefined> {
  return await db.select().from(censusCursors).where(eq(censusCursors.name, name)).get();
}

/** Commit it with the agents that it covers, so that a crash skips none. */
export function moveCursor(db: Database, cursor: Cursor): Statement {
  return db
    .insert(censusCursors)
    .values(cursor)
    .onConflictDoUpdate({ target: censusCursors.name, set: cursor });
}
