import { and, eq } from "drizzle-orm";
import type { Hex } from "../core/hash.ts";
import { bulkInsert } from "../db/bulk-insert.ts";
import { commit, type Database } from "../db/database.ts";
import { attestations } from "../db/schema/attestation.ts";
import type { ReportAttestation } from "../protocol/report.ts";
import type { Subject } from "./statements.ts";

export interface HeadAttestation {
  position: number;
  attestation: ReportAttestation;
}

const { uid, txHash, chainId, attester, schemaUid } = attestations;
const attestation = { uid, txHash, chainId, attester, schemaUid };

export async function findReportAttestation(
  db: Database,
  reportHash: Hex,
): Promise<ReportAttestation | null> {
  const isOfReport = and(eq(attestations.kind, "report"), eq(attestations.subject, reportHash));
  return (await db.select(attestation).from(attestations).where(isOfReport).get()) ?? null;
}

export async function listHeadAttestations(
  db: Database,
  seasonId: string,
): Promise<HeadAttestation[]> {
  return await db
    .select({ position: attestations.position, attestation })
    .from(attestations)
    .where(and(eq(attestations.kind, "head"), eq(attestations.subject, seasonId)))
    .orderBy(attestations.position);
}

/** Safe to repeat. */
export function recordAttestations(
  db: Database,
  rows: readonly (Subject & ReportAttestation)[],
): Promise<void> {
  const inserts = bulkInsert(db, attestations, rows);
  return commit(
    db,
    inserts.map((insert) => insert.onConflictDoNothing()),
  );
}
