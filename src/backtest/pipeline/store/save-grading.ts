import { and, eq, notInArray, sql } from "drizzle-orm";
import { defined } from "../../../core/errors.ts";
import { canonicalJson } from "../../../core/hash.ts";
import type { ReportSummary, WalletState } from "../../../protocol/backtest.ts";
import type { Envelope, Report } from "../../../protocol/report.ts";
import { bulkInsert } from "../../../storage/bulk-insert.ts";
import { commit, type Database, jsonList, type Statement } from "../../../storage/database.ts";
import { touches } from "../../../storage/schema/facts.ts";
import { reports, wallets } from "../../../storage/schema/wallets.ts";
import type { Grading } from "../../grading.ts";
import { FACT_CHANGES, markWalletsDue } from "./due.ts";
import { rank, unrank } from "./rankings.ts";
import { isWallet } from "./wallets.ts";

export interface GradingRun {
  grading: Grading;
  basis: string;
  /** The `FACT_CHANGES` counter before any fact was read. */
  factChanges: number;
  nowMs: number;
}

/** Makes a grading the wallet's current one, in one transaction. Safe to repeat. */
export async function saveGrading(
  db: Database,
  run: GradingRun,
): Promise<"new" | "unchanged" | "outdated"> {
  const { envelope } = run.grading;
  const { chainId, wallet: address } = envelope.report;
  const found = await db
    .select({
      id: wallets.id,
      gradedBlock: wallets.gradedBlock,
      current: { sequence: reports.sequence, summary: reports.summary, details: reports.details },
    })
    .from(wallets)
    .leftJoin(reports, eq(reports.id, wallets.reportId))
    .where(isWallet({ chainId, address }))
    .get();
  const { id, gradedBlock, current } = defined(found, "the wallet's row");

  if (envelope.window.toBlock < (gradedBlock ?? 0)) {
    // A slow job, or an endpoint that lags. What it saw differently is looked at again.
    if (current?.summary.reportHash !== envelope.reportHash)
      await markWalletsDue(db, [id], run.nowMs);
    return "outdated";
  }
  if (current?.summary.reportHash === envelope.reportHash) {
    await commit(db, [updateWallet(db, id, run)]);
    return "unchanged";
  }
  await commit(db, [
    insertReport(db, id, envelope, current),
    ...(current ? [unrank(db, current.summary)] : []),
    rank(db, id, summarise(envelope)),
    ...replaceTouches(db, id, run.grading),
    updateWallet(db, id, run),
  ]);
  return "new";
}

function summarise({ reportHash, generatedAt, window, report }: Envelope): ReportSummary {
  const { methodVersion, chainId, wallet, account, score, grade, flags, txCount } = report;
  const { weightMeasured, thinEvidence } = report.coverage;
  return {
    reportHash,
    generatedAt,
    methodVersion,
    chainId,
    wallet,
    account,
    score,
    grade,
    flags,
    txCount,
    weightMeasured,
    thinEvidence,
    toBlock: window.toBlock,
  };
}

type PreviousReport = Pick<typeof reports.$inferSelect, "sequence" | "summary" | "details">;

function insertReport(
  db: Database,
  walletId: number,
  envelope: Envelope,
  previous: PreviousReport | null,
) {
  const { window, network, lists, l1Fees, rpcCost } = envelope;
  const flags = previous ? [...previous.details.earlierFlags, ...previous.summary.flags] : [];
  return db.insert(reports).values({
    walletId,
    sequence: (previous?.sequence ?? 0) + 1,
    hash: envelope.reportHash,
    generatedAt: Date.parse(envelope.generatedAt),
    score: envelope.report.score,
    summary: summarise(envelope),
    details: { window, network, lists, l1Fees, rpcCost, earlierFlags: [...new Set(flags)].sort() },
    body: canonicalJson(envelope.report),
  });
}

function replaceTouches(db: Database, walletId: number, { touched }: Grading): Statement[] {
  const isGone = and(
    eq(touches.walletId, walletId),
    notInArray(touches.address, jsonList(touched)),
  );
  const rows = touched.map((address) => ({ address, walletId }));
  return [
    db.delete(touches).where(isGone),
    ...bulkInsert(db, touches, rows).map((insert) => insert.onConflictDoNothing()),
  ];
}

function stateOf(report: Report): WalletState {
  if (report.account === "contract") return "contract";
  return report.score === null ? "not-rated" : "graded";
}

function updateWallet(
  db: Database,
  id: number,
  { grading, basis, factChanges, nowMs }: GradingRun,
) {
  const { report, window } = grading.envelope;
  const factsHeld = sql`coalesce((select value from counters where name = ${FACT_CHANGES}), 0) = ${factChanges}`;
  return db
    .update(wallets)
    .set({
      reportId: sql`(select id from reports where wallet_id = ${id} order by sequence desc limit 1)`,
      state: stateOf(report),
      grade: report.grade,
      error: null,
      dueAt: sql`iif(${factsHeld}, null, ${nowMs})`,
      isSwept: factsHeld,
      gradedAt: nowMs,
      gradedBlock: window.toBlock,
      nonce: grading.nonce,
      expiresAt: grading.expiresAtSeconds,
      basis,
      checkedAt: nowMs,
      checkedBlock: window.toBlock,
    })
    .where(eq(wallets.id, id));
}
