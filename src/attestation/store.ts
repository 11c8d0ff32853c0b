import { and, eq } from "drizzle-orm";
import type { Address } from "../protocol/address.ts";
import type { ReportAttestation } from "../protocol/report.ts";
import { bulkInsert } from "../storage/bulk-insert.ts";
import { commit, type Database } from "../storage/database.ts";
import { attestationSummary, representative } from "../storage/public-columns.ts";
import { attestations } from "../storage/schema/attestation.ts";
import { wallets } from "../storage/schema/wallets.ts";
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

/** The id that an attestation names: that of the wallet's lowest agent, on either chain. */
export async function findRepresentativeId(db: Database, address: Address): Promise<string | null> {
  const row = await db
    .select({ representative })
    .from(wallets)
    .where(eq(wallets.address, address))
    .limit(1)
    .get();
  return row?.representative.agentId ?? null;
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
