import type { Address } from "../../protocol/address.ts";

/** Named for the event's shape. Forks share a shape, so it does not say who made the pool. */
export type SwapStyle = "v2" | "aerodrome" | "v3" | "pancake-v3" | "v4";

export interface SwapEvent {
  kind: "swap";
  logIndex: number;
  style: SwapStyle;
  /** The contract that logged it. */
  pool: Address;
  /** Signed decimal strings, seen from the pool: positive flowed in. */
  amount0: string;
  amount1: string;
}

/** A non-zero transfer of a token out of the wallet. */
export interface TransferEvent {
  kind: "transfer";
  logIndex: number;
  token: Address;
  to: Address;
}

export type ApprovalScope = "limited" | "unlimited" | "revoked";

/** A grant or revocation by the wallet. Logs of an allowance being spent are already left out. */
export interface ApprovalEvent {
  kind: "approval";
  logIndex: number;
  via: "erc20" | "operator" | "permit2";
  token: Address;
  spender: Address;
  scope: ApprovalScope;
}

export type WalletEvent = SwapEvent | TransferEvent | ApprovalEvent;
