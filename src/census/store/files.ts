import { and, eq, gt, like, lte } from "drizzle-orm";
import { defined } from "../../core/errors.ts";
import type { Database, Statement } from "../../storage/database.ts";
import { agents } from "../../storage/schema/census.ts";
import type { FileColumns } from "../registration/file-columns.ts";

/** Longest overdue first. */
export async function findDueFiles(db: Database, nowMs: number, limit: number) {
  const { ordinal, fileUrl, fileState, fileFailures } = agents;
  const rows = await db
    .select({ ordinal, fileUrl, fileState, fileFailures })
    .from(agents)
    .where(lte(agents.fileDueAt, nowMs))
    .orderBy(agents.fileDueAt)
    .limit(limit);
  return rows.map((row) => ({ ...row, fileUrl: defined(row.fileUrl, "a due file's URL") }));
}

/** Changes nothing if the agent has named another file since the fetch began. */
export function updateFile(
  db: Database,
  file: { ordinal: number; fileUrl: string },
  columns: Partial<FileColumns>,
): Statement {
  return db
    .update(agents)
    .set(columns)
    .where(and(eq(agents.ordinal, file.ordinal), eq(agents.fileUrl, file.fileUrl)));
}

/** Ends the back-off of every IPFS file that could not be fetched. */
export function retryIpfsFiles(db: Database, nowMs: number) {
  return db
    .update(agents)
    .set({ fileDueAt: nowMs, fileFailures: 0 })
    .where(and(gt(agents.fileDueAt, nowMs), like(agents.fileUrl, "ipfs://%")));
}
