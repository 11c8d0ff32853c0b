import { and, desc, eq, lt, type SQL } from "drizzle-orm";
import * as z from "zod";
import type { Hex } from "../../../core/hash.ts";
import { HOUR_MS, isoTime } from "../../../core/time.ts";
import type { Database } from "../../../db/database.ts";
import { reports, wallets } from "../../../db/schema/wallets.ts";
import type { WalletStanding } from "../../../protocol/backtest.ts";
import { decodeCursor, type PageRequest, toPage } from "../../../protocol/paging.ts";
import type { Envelope, Report } from "../../../protocol/report.ts";
import { isWallet, LATEST_CHECK, type WalletKey } from "./wallets.ts";

const STALE_AFTER_MS = 48 * HOUR_MS;

export function findCurrentEnvelope(db: Database, key: WalletKey, nowMs: number) {
  return findEnvelope(db, and(isWallet(key), eq(reports.id, wallets.reportId)), nowMs);
}

/** A hash can come back after another. Its newest row is given. */
export function findEnvelopeByHash(db: Database, hash: Hex, nowMs: number) {
  const newest = db
    .select({ id: reports.id })
    .from(reports)
    .where(eq(reports.hash, hash))
    .orderBy(desc(reports.id))
    .limit(1);
  return findEnvelope(db, eq(reports.id, newest), nowMs);
}

async function findEnvelope(
  db: Database,
  which: SQL | undefined,
  nowMs: number,
): Promise<Envelope | undefined> {
  const found = await db
    .select({
      row: reports,
      currentId: wallets.reportId,
      agentsOnWallet: wallets.agentCount,
      ...LATEST_CHECK,
    })
    .from(wallets)
    .innerJoin(reports, eq(reports.walletId, wallets.id))
    .where(which)
    .get();
  if (!found) return undefined;

  const { row, agentsOnWallet } = found;
  const { window, ...details } = row.details;
  const { checkedAt, checkedBlock } =
    row.id === found.currentId
      ? found
      : { checkedAt: row.generatedAt, checkedBlock: window.toBlock };
  return {
    reportHash: row.hash,
    generatedAt: isoTime(row.generatedAt),
    window,
    report: JSON.parse(row.body) as Report,
    checkedAt: isoTime(checkedAt),
    checkedThroughBlock: checkedBlock,
    stale: nowMs - checkedAt >= STALE_AFTER_MS,
    agentsOnWallet,
    ...details,
  };
}

export async function findStanding(db: Database, key: WalletKey): Promise<WalletStanding> {
  const found = await db
    .select({ state: wallets.state, report: reports.summary })
    .from(wallets)
    .leftJoin(reports, eq(reports.id, wallets.reportId))
    .where(isWallet(key))
    .get();
  const { state = "pending", report = null } = found ?? {};
  return {
    chainId: key.chainId,
    state,
    score: report?.score ?? null,
    grade: report?.grade ?? null,
    report,
  };
}

export async function pageReports(db: Database, key: WalletKey, { limit, cursor }: PageRequest) {
  const before = decodeCursor(z.int(), cursor) ?? Number.MAX_SAFE_INTEGER;
  const walletId = db.select({ id: wallets.id }).from(wallets).where(isWallet(key));
  const rows = await db
    .select({ sequence: reports.sequence, summary: reports.summary })
    .from(reports)
    .where(and(eq(reports.walletId, walletId), lt(reports.sequence, before)))
    .orderBy(desc(reports.sequence))
    .limit(limit + 1);
  return toPage(rows, limit, { item: (row) => row.summary, position: (row) => row.sequence });
}
