import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { BlockRef } from "../rpc/reader.ts";
import type { WalletEvent } from "./events/types.ts";

/** All that is kept of a transaction. Plain JSON: wei amounts are decimal strings. */
export interface SentTransaction {
  hash: Hex;
  nonce: number;
  blockNumber: number;
  blockHash: Hex;
  /** In seconds. */
  timestamp: number;
  /** Its position in the block. */
  index: number;
  isDeposit: boolean;
  /** Null when it creates a contract. */
  to: Address | null;
  valueWei: string;
  /** The first four bytes of calldata, or "0x" when there is none. */
  selector: Hex;
  succeeded: boolean;
  gasUsed: number;
  effectiveGasPriceWei: string;
  /** Some providers omit it, so it must never reach a hash. */
  l1FeeWei: string | null;
  events: WalletEvent[];
}

export type AccountKind = "eoa" | "delegated" | "contract";

/** Every transaction that a wallet sent in a window. There is no partial history. */
export interface History {
  chainId: ChainId;
  wallet: Address;
  account: AccountKind;
  /** The wallet's nonce at `to`. */
  nonce: number;
  /** The window's first block: by time, or that of the oldest transaction kept when `isCut`. */
  from: { number: number; timestamp: number };
  to: BlockRef;
  /** The limit on transactions, not the time span, set the window's start. */
  isCut: boolean;
  /** In nonce order. */
  transactions: SentTransaction[];
}
