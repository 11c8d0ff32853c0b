import type { Hex } from "../core/hash.ts";
import type { AccountType, ActionKind, Scope } from "../protocol/actions.ts";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { BlockRef } from "../rpc/reader.ts";

/** A log with all its hex in lower case. Any contract can emit any topics and data. */
export interface ActionLog {
  address: Address;
  topics: Hex[];
  data: Hex;
  /** Its place in the receipt, from 0. The same on every node. */
  position: number;
  /** The node's own number for it. Nodes differ, so only tr-1.0 reads it. */
  logIndex: number;
}

/** A call that the wallet made. */
export interface Call {
  /** Null when it creates a contract. */
  to: Address | null;
  valueWei: string;
  data: Hex;
}

/** Where a transaction is in the chain. */
export interface Inclusion {
  txHash: Hex;
  blockNumber: number;
  blockHash: Hex;
  /** In seconds. */
  timestamp: number;
  txIndex: number;
}

/** Something that a wallet authorised. Plain JSON: wei amounts are decimal strings. */
export interface Action extends Inclusion {
  kind: ActionKind;
  /** A transaction's hash. For the other kinds, a hash of `txHash` and `position`. */
  id: Hex;
  /** Orders one transaction's actions: the position of the log that marks it, or 0. */
  position: number;
  /** Null unless it is a transaction. */
  nonce: number | null;
  /** The receipt's status, the user operation's `success`, or the Safe's result event. */
  succeeded: boolean;
  /** An L1 deposit, which brings its value with it and pays no gas here. */
  isDeposit: boolean;
  /**
   * What it called at the top: a transaction's own fields, an operation's call to the account, a
   * Safe's one call, or a relayer's call to the wallet itself. Its `data` is what the wallet
   * signed. Null when that cannot be found, as for an x402 payment or a wrapped bundle.
   */
  call: Call | null;
  /**
   * The calls inside `call`, with account batches and MultiSend opened. For a plain transaction it
   * is `[call]`. Null when the encoding is not known, and empty for a payment or permit by signature.
   */
  calls: Call[] | null;
  /** Null for a Safe's execution and a relayed action, whose own gas no receipt gives. */
  gasUsed: number | null;
  /** Null when someone else paid: a paymaster, a relayer, or a Safe's owner. */
  fee: {
    wei: string;
    /** Null unless it is a transaction. */
    priceWei: string | null;
    /** Some providers omit it, so it must never reach a hash. */
    l1FeeWei: string | null;
  } | null;
  /** A transaction's whole receipt, or the action's own slice of one. */
  logs: ActionLog[];
  /** Logs past the bound on one action's evidence. Those that name the wallet are the last to go. */
  omittedLogs: { count: number; namingWallet: number };
  /** What was cut from the end of `call.data`, for the same bound. */
  omittedCalldataBytes: number;
}

/** A known token that a spender moved out of the wallet. It is not an action. */
export interface Pull extends Inclusion {
  position: number;
  token: Address;
  to: Address;
  amount: string;
}

export type AccountKind = "eoa" | "delegated" | "contract";

/** A wallet's actions in a window, each as its reader decoded it. There is no partial history. */
export interface History<Decoded> {
  chainId: ChainId;
  wallet: Address;
  account: AccountKind;
  accountType: AccountType;
  /** The contract whose code an EIP-7702 account runs at `to`. */
  delegate: Address | null;
  scope: Scope;
  /** The wallet's nonce at `to`. */
  nonce: number;
  /** The window's first block: by time, or that of the oldest action kept when `isCut`. */
  from: { number: number; timestamp: number };
  to: BlockRef;
  /** The limit on actions, not the time span, set the window's start. */
  isCut: boolean;
  /** By block, transaction and position. */
  actions: Decoded[];
  /** In the same order. Those between the cut and `to`, and older ones to listed addresses. */
  pulls: Pull[];
  /** Transactions that only moved the wallet's tokens and were not fetched, past a stated bound. */
  unreadTransferCount: number;
  /** What lies in the time span before the cut. Empty unless `isCut`. */
  older: {
    /** Those that the index shows to involve a listed address. */
    listedActions: Decoded[];
    /** Whether some of them could not be searched, for the scope or for the bound on index rows. */
    hasUnsearched: boolean;
  };
  /** How many actions each of the `days` days before the cut had, newest day first. It makes calls. */
  countEarlierDays(days: number): Promise<number[]>;
}

export interface HistoryQuery<Decoded> {
  /** The window holds the blocks that are at most this much older than the pinned one. */
  windowSeconds: number;
  maxActions: number;
  /** Read sent transactions only, whatever index there is, and leave none of their logs out. */
  isSentOnly?: boolean;
  /** Called as each page of evidence is read, in any order. Keep little: a page is then freed. */
  decode(action: Action): Decoded;
  /** Which of these addresses are listed. Without it, actions before the cut are not searched. */
  findListed?(addresses: Address[]): Promise<ReadonlySet<Address>>;
}
