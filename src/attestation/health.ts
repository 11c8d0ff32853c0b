import { formatEther } from "viem";
import { counted } from "../core/text.ts";
import { MINUTE_MS } from "../core/time.ts";
import type { Address } from "../protocol/address.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { AttesterState } from "./state.ts";

/** A head has an hour from the deadline to the close, so this leaves time to act. */
const HEAD_OVERDUE_MS = 20 * MINUTE_MS;

export const ATTESTER_OFF: HealthPart = {
  name: "attester",
  state: "off",
  detail: "Attestation is off, because ATTESTER_KEY is not set.",
};

export function describeAttester(
  { lastCheck, trouble, headWaitingSince, slots }: AttesterState,
  { address, reserveWei, now }: { address: Address; reserveWei: bigint; now: number },
): HealthPart {
  const part = (state: HealthPart["state"], detail: string) => ({
    name: "attester",
    state,
    detail,
  });
  if (trouble?.needsOperator) return part("failing", trouble.detail);

  const waitedMs = now - (headWaitingSince ?? now);
  if (waitedMs >= HEAD_OVERDUE_MS) {
    const waited = counted(Math.floor(waitedMs / MINUTE_MS), "minute");
    const cause = trouble?.detail ?? "Its transaction is not being mined.";
    return part("failing", `A season's head has waited ${waited}. ${cause}`);
  }
  const holding = lastCheck && `${address} holds ${formatEther(lastCheck.balanceWei)} Sepolia ETH`;
  if (lastCheck && lastCheck.balanceWei < reserveWei) {
    return part("failing", `${holding}, under its reserve of ${formatEther(reserveWei)}. Fund it.`);
  }
  if (trouble) return part("degraded", trouble.detail);
  if (holding === null) return part("ok", `${address} has not had its first run yet.`);
  return part("ok", `${holding}, with ${counted(slots.length, "transaction")} not yet final.`);
}
