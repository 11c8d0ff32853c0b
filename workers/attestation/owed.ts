import { and, between, eq, isNotNull, max, notExists, type SQLWrapper, sql } from "drizzle-orm";
import type { OwedPage } from "../../src/attestation/attester.ts";
import type { SchemaKind } from "../../src/attestation/schemas.ts";
import { headStatement, reportFields, reportStatement } from "../../src/attestation/statements.ts";
import type { Grade } from "../../src/protocol/report.ts";
import type { Database } from "../../src/storage/database.ts";
import { representative } from "../../src/storage/public-columns.ts";
import { seasonHeads } from "../../src/storage/schema/arena.ts";
import { attestations } from "../../src/storage/schema/attestation.ts";
import { reports, wallets } from "../../src/storage/schema/wallets.ts";

/** Bounds the rows that one look reads, however many were written since the last. */
const SCANNED_IDS = 1000;

/** What has no attestation yet. Both tables' ids only rise, so a cursor can pass what is done. */
export async function findOwed(
  db: Database,
  kind: SchemaKind,
  cursor: number,
  limit: number,
): Promise<OwedPage> {
  const table = kind === "head" ? seasonHeads : reports;
  // Read first, so that the cursor cannot pass a row that is written between the two queries.
  const newest = await db
    .select({ id: max(table.id) })
    .from(table)
    .get();
  const through = Math.min(newest?.id ?? 0, cursor + SCANNED_IDS);
  // A database that was restored to an earlier time gives its ids out again, so the cursor follows.
  if (through <= cursor) return { statements: [], cursor: through };

  const find = kind === "head" ? owedHeads : owedReports;
  const rows = await find(db, between(table.id, cursor + 1, through), limit);
  const [oldest] = rows;
  return { statements: rows.map((row) => row.statement), cursor: oldest ? oldest.id - 1 : through };
}

async function owedHeads(db: Database, isScanned: SQLWrapper, limit: number) {
  const rows = await db
    .select()
    .from(seasonHeads)
    .where(and(isScanned, isUnattested(db, "head", seasonHeads.seasonId, seasonHeads.position)))
    .orderBy(seasonHeads.id)
    .limit(limit);
  return rows.map((row) => ({ id: row.id, statement: headStatement(row) }));
}

/** A report that was superseded before its turn came is never attested. */
async function owedReports(db: Database, isScanned: SQLWrapper, limit: number) {
  const field = <T>(path: string) => sql<T>`${reports.body} ->> ${path}`;
  const rows = await db
    .select({
      id: reports.id,
      hash: reports.hash,
      wallet: wallets.address,
      chainId: wallets.chainId,
      representative,
      score: field<number>("$.score"),
      grade: field<Grade>("$.grade"),
      txCount: field<number>("$.txCount"),
      methodVersion: field<string>("$.methodVersion"),
      coverage: { weightMeasured: field<number>("$.coverage.weightMeasured") },
    })
    .from(reports)
    .innerJoin(wallets, and(eq(wallets.id, reports.walletId), eq(wallets.reportId, reports.id)))
    .where(and(isScanned, isNotNull(reports.score), isUnattested(db, "report", reports.hash, 0)))
    .orderBy(reports.id)
    .limit(limit);
  return rows.map((row) => {
    const fields = reportFields(row, row.hash, row.representative.agentId ?? "");
    return { id: row.id, statement: reportStatement(fields) };
  });
}

function isUnattested(
  db: Database,
  kind: SchemaKind,
  subject: SQLWrapper,
  position: SQLWrapper | number,
) {
  const isOfSubject = and(
    eq(attestations.kind, kind),
    eq(attestations.subject, subject),
    eq(attestations.position, position),
  );
  return notExists(db.select({ uid: attestations.uid }).from(attestations).where(isOfSubject));
}
