import { formatEther } from "viem";
import { counted } from "../core/text.ts";
import { HOUR_MS, MINUTE_MS } from "../core/time.ts";
import type { Address } from "../protocol/address.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { AttesterState } from "./state.ts";

/** A head has an hour from the deadline to the close, so this leaves time to act. */
const HEAD_OVERDUE_MS = 20 * MINUTE_MS;

/** A root is made every 23 hours, so one that waits longer leaves reports unanchored for a day. */
const ROOT_OVERDUE_MS = HOUR_MS;

export const ATTESTER_OFF: HealthPart = {
  name: "attester",
  state: "off",
  detail: "Attestation is off, because ATTESTER_KEY is not set.",
};

export function describeAttester(
  { lastCheck, trouble, headWaitingSince, rootWaitingSince, slots }: AttesterState,
  { address, reserveWei, now }: { address: Address; reserveWei: bigint; now: number },
): HealthPart {
  const part = (state: HealthPart["state"], detail: string) => ({
    name: "attester",
    state,
    detail,
  });
  if (trouble?.needsOperator) return part("failing", trouble.detail);

  const deadlines = [
    { what: "A season's head", since: headWaitingSince, overdueMs: HEAD_OVERDUE_MS },
    { what: "The day's root of reports", since: rootWaitingSince, overdueMs: ROOT_OVERDUE_MS },
  ];
  for (const { what, since, overdueMs } of deadlines) {
    const waitedMs = now - (since ?? now);
    if (waitedMs < overdueMs) continue;
    const waited = counted(Math.floor(waitedMs / MINUTE_MS), "minute");
    const cause = trouble?.detail ?? "Its transaction is not being mined.";
    return part("failing", `${what} has waited ${waited}. ${cause}`);
  }
  const holding = lastCheck && `${address} holds ${formatEther(lastCheck.balanceWei)} Sepolia ETH`;
  if (lastCheck && lastCheck.balanceWei < reserveWei) {
    return part("failing", `${holding}, under its reserve of ${formatEther(reserveWei)}. Fund it.`);
  }
  if (trouble) return part("degraded", trouble.detail);
  if (holding === null) return part("ok", `${address} has not had its first run yet.`);
  return part("ok", `${holding}, with ${counted(slots.length, "transaction")} not yet final.`);
}
