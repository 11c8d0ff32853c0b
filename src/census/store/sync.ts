import { eq, inArray, sql } from "drizzle-orm";
import { bulkInsert } from "../../storage/bulk-insert.ts";
import { type Database, jsonList, type Statement } from "../../storage/database.ts";
import { agents, censusCursors } from "../../storage/schema/census.ts";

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

export type AgentRow = typeof agents.$inferInsert;

/** What the registry last said of these agents, by ordinal. */
export async function readStoredTokens(db: Database, ordinals: readonly number[]) {
  const { ordinal, owner, wallet, uriHash } = agents;
  const rows = await db
    .select({ ordinal, owner, wallet, uriHash })
    .from(agents)
    .where(inArray(ordinal, jsonList(ordinals)));
  return new Map(rows.map((row) => [row.ordinal, row]));
}

/** Inserts new agents, and sets only these columns of known ones. */
export function upsertAgents(
  db: Database,
  rows: readonly AgentRow[],
  columns: readonly (keyof AgentRow)[],
): Statement[] {
  const set = Object.fromEntries(
    columns.map((key) => [key, sql`excluded.${sql.identifier(agents[key].name)}`]),
  );
  return bulkInsert(db, agents, rows).map((insert) =>
    insert.onConflictDoUpdate({ target: agents.ordinal, set }),
  );
}

export function insertNewAgents(db: Database, rows: readonly AgentRow[]): Statement[] {
  return bulkInsert(db, agents, rows).map((insert) => insert.onConflictDoNothing());
}
