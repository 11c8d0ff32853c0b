import { and, eq } from "drizzle-orm";
import type { ReportAttestation } from "../protocol/report.ts";
import { bulkInsert } from "../storage/bulk-insert.ts";
import { commit, type Database } from "../storage/database.ts";
import { attestationSummary } from "../storage/public-columns.ts";
import { attestations } from "../storage/schema/attestation.ts";
import type { Subject } from "./statements.ts";

export interface HeadAttestation {
  position: number;
  attestation: ReportAttestation;
}

export async function listHeadAttestations(
  db: Database,
  seasonId: string,
): Promise<HeadAttestation[]> {
  return await db
    .select({ position: attestations.position, attestation: attestationSummary })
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
