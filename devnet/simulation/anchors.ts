import { isNotNull } from "drizzle-orm";
import { rootOf } from "../../src/attestation/merkle.ts";
import { readAttestation } from "../../src/attestation/read-attestations.ts";
import { systemRuntime } from "../../src/core/runtime.ts";
import { SEPOLIA } from "../../src/protocol/chains.ts";
import { isDowngrade } from "../../src/protocol/report.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import { reports } from "../../src/storage/schema/wallets.ts";
import type { Harness } from "./harness.ts";

/** On Sepolia itself, every scored report must be under a root, and every downgraded one revoked. */
export async function findAnchorFaults({ sepolia, client, worker }: Harness): Promise<string[]> {
  const urls = [sepolia.url];
  const reader = openLocalReader({ chainId: SEPOLIA, urls, runtime: systemRuntime });
  const scored = await worker.db
    .select({ hash: reports.hash })
    .from(reports)
    .where(isNotNull(reports.score));

  const faults: string[] = [];
  for (const { hash } of scored) {
    const { report, window, anchor, attestation, supersededBy } = await client.getReport(hash);
    const leaf = { ...report, ...window, score: report.score ?? 0, reportHash: hash };
    const onChain = anchor && (await readAttestation(reader, anchor.uid));
    if (!anchor || onChain?.root?.reportsRoot !== rootOf(leaf, anchor.proof)) {
      faults.push(`Report ${hash} is under no root.`);
    }
    if (!attestation || !supersededBy) continue;
    const current = await client.getReport(supersededBy.reportHash);
    const isStanding = (await readAttestation(reader, attestation.uid))?.revokedAtMs === null;
    if (isStanding && isDowngrade(report, current.report)) {
      faults.push(`Report ${hash} was downgraded, and is not revoked.`);
    }
  }
  return faults;
}
