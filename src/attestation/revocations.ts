import { and, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Address } from "../protocol/address.ts";
import { isDowngrade } from "../protocol/report.ts";
import { type Database, jsonList } from "../storage/database.ts";
import { attestations, attestedReports } from "../storage/schema/attestation.ts";
import { reports, wallets } from "../storage/schema/wallets.ts";
import { revocationStatement, type Statement } from "./statements.ts";

/** Read beyond the limit, since most superseded reports are no worse and only need clearing. */
const EXTRA_CHECKS = 500;

/**
 * The attestations whose wallet now has a worse grade or a new flag. Each is held against the
 * current report and not the next one, so a slow decline is caught too.
 */
export async function findOwedRevocations(
  db: Database,
  attester: Address,
  limit: number,
): Promise<Statement[]> {
  const current = alias(reports, "current_report");
  const rows = await db
    .select({
      reportId: attestedReports.reportId,
      currentId: wallets.reportId,
      attested: reports.summary,
      current: current.summary,
      uid: attestations.uid,
      attester: attestations.attester,
    })
    .from(attestedReports)
    // Cross joins fix the order, so that SQLite starts from the few rows that need a check.
    .crossJoin(reports)
    .crossJoin(wallets)
    .crossJoin(current)
    .crossJoin(attestations)
    .where(
      and(
        sql`needs_check`,
        eq(reports.id, attestedReports.reportId),
        eq(wallets.id, attestedReports.walletId),
        eq(current.id, wallets.reportId),
        eq(attestations.kind, "report"),
        eq(attestations.subject, reports.hash),
      ),
    )
    .orderBy(attestedReports.reportId)
    .limit(limit + EXTRA_CHECKS);

  // EAS lets only its attester revoke an attestation, so those of an earlier key must stay.
  const owed = rows.filter(
    (it) => it.attester === attester && isDowngrade(it.attested, it.current),
  );
  await clearChecks(
    db,
    rows.filter((row) => !owed.includes(row)),
  );
  return owed
    .slice(0, limit)
    .map(({ attested, uid }) => revocationStatement(attested.reportHash, attested.wallet, uid));
}

/** A wallet that got yet another report since it was read keeps its mark. */
async function clearChecks(
  db: Database,
  checked: { reportId: number; currentId: number | null }[],
) {
  if (checked.length === 0) return;
  const pairs = checked.map(({ reportId, currentId }) => `${reportId}:${currentId}`);
  const pairNow = sql`attested_reports.report_id || ':' ||
    (select wallets.report_id from wallets where wallets.id = attested_reports.wallet_id)`;
  await db
    .update(attestedReports)
    .set({ needsCheck: false })
    .where(sql`needs_check and ${pairNow} in ${jsonList(pairs)}`);
}
