import type { Address } from "../../protocol/address.ts";
import { decodeApproval } from "./approvals.ts";
import type { EventLog } from "./log.ts";
import { decodeSwap } from "./swaps.ts";
import { decodeTransfer } from "./transfers.ts";
import type { WalletEvent } from "./types.ts";

/**
 * What a wallet's own successful transaction did, in log order. `to` is the address that it called.
 * It never throws: a log that only resembles a known event is left out.
 */
export function decodeWalletEvents(
  logs: readonly EventLog[],
  wallet: Address,
  to: Address | null,
): WalletEvent[] {
  const { transfers, movedTokens } = decodeOutflows(logs, wallet);
  const swaps = logs.flatMap((log) => decodeSwap(log) ?? []);
  const approvals = logs.flatMap((log) => {
    const approval = decodeApproval(log);
    if (approval?.owner !== wallet) return [];
    const wasSpent = approval.mayBeRemainder && log.address !== to && movedTokens.has(log.address);
    return wasSpent ? [] : [approval.event];
  });
  return [...transfers, ...swaps, ...approvals].sort((a, b) => a.logIndex - b.logIndex);
}

/** One event for each token and recipient, however many transfers went there. */
function decodeOutflows(logs: readonly EventLog[], wallet: Address) {
  const movedTokens = new Set<Address>();
  const firstByRoute = new Map<string, WalletEvent>();
  for (const log of logs) {
    const transfer = decodeTransfer(log);
    if (transfer?.from !== wallet) continue;
    const { address: token, logIndex } = log;
    movedTokens.add(token);
    const route = `${token}:${transfer.to}`;
    if (transfer.isZero || firstByRoute.has(route)) continue;
    firstByRoute.set(route, { kind: "transfer", logIndex, token, to: transfer.to });
  }
  return { transfers: [...firstByRoute.values()], movedTokens };
}
