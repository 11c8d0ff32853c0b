import type { Address } from "../../protocol/address.ts";
import { FOLLOW_REQUESTS_FOR_MS, type WalletRow } from "./store/wallets.ts";

/** The Census's wallets that are graded unasked: every agent's, or just these. */
export type CensusScope = "all" | readonly Address[];

/** Whether the sweep keeps a wallet's report current. */
export function followedUnder(
  scope: CensusScope,
  nowMs: number,
): (wallet: Pick<WalletRow, "address" | "agentCount" | "requestedAt">) => boolean {
  const watched = new Set(scope === "all" ? [] : scope);
  return (wallet) =>
    (scope === "all" && wallet.agentCount > 0) ||
    watched.has(wallet.address) ||
    (wallet.requestedAt !== null && nowMs - wallet.requestedAt < FOLLOW_REQUESTS_FOR_MS);
}

/** Whether the report still holds, provided that the wallet has sent nothing since. */
export function holdsUnlessItSent(wallet: WalletRow, basis: string, chainSeconds: number): boolean {
  const hasExpired = wallet.expiresAt !== null && wallet.expiresAt <= chainSeconds;
  return wallet.isSwept && wallet.basis === basis && !hasExpired;
}
