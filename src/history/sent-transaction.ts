import { toEventSelector } from "viem/utils";
import { defined } from "../core/errors.ts";
import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import { PERMIT2 } from "../rpc/address-book.ts";
import type { SwapStyle } from "../venues/swap-events.ts";
import type { Action } from "./action.ts";
import { addressInTopic, addressInWord, type EventLog, hasShape, wordAt } from "./log.ts";
import { decodeSwap } from "./swap-events.ts";

/** Wei amounts are decimal strings. */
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

/** The transaction as tr-1.0 and the first Diff snapshots read it. Their results depend on this file. */
export function toSentTransaction(wallet: Address, action: Action): SentTransaction {
  const { txHash, blockNumber, blockHash, timestamp, txIndex, isDeposit, succeeded } = action;
  const { to, valueWei, data } = defined(action.call);
  const fee = defined(action.fee, "a gas price");
  return {
    hash: txHash,
    nonce: defined(action.nonce),
    blockNumber,
    blockHash,
    timestamp,
    index: txIndex,
    isDeposit,
    to,
    valueWei,
    selector: data.slice(0, "0x".length + 8) as Hex,
    succeeded,
    gasUsed: defined(action.gasUsed),
    effectiveGasPriceWei: defined(fee.priceWei),
    l1FeeWei: fee.l1FeeWei,
    events: decodeWalletEvents(action.logs, wallet, to),
  };
}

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
interface TransferEvent {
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
  const movedTokens = new Map<Address, Address>();
  const firstByRoute = new Map<string, WalletEvent>();
  for (const log of logs) {
    const transfer = decodeTransfer(log);
    if (transfer?.from !== wallet) continue;
    const { logIndex } = log;
    // One copy of each token's address, however many transfers name it.
    const token = movedTokens.get(log.address) ?? log.address;
    movedTokens.set(token, token);
    const route = `${token}:${transfer.to}`;
    if (transfer.isZero || firstByRoute.has(route)) continue;
    firstByRoute.set(route, { kind: "transfer", logIndex, token, to: transfer.to });
  }
  return { transfers: [...firstByRoute.values()], movedTokens };
}

const TRANSFER = toEventSelector("Transfer(address,address,uint256)");
const TRANSFER_SINGLE = toEventSelector("TransferSingle(address,address,address,uint256,uint256)");
const TRANSFER_BATCH = toEventSelector(
  "TransferBatch(address,address,address,uint256[],uint256[])",
);

export interface TokenTransfer {
  from: Address;
  to: Address;
  isZero: boolean;
}

/** A transfer of an ERC-20, ERC-721 or ERC-1155 token. */
export function decodeTransfer(log: EventLog): TokenTransfer | undefined {
  const transfer = (fromTopic: number, isZero: boolean) => ({
    from: addressInTopic(log, fromTopic),
    to: addressInTopic(log, fromTopic + 1),
    isZero,
  });
  const [topic] = log.topics;
  if (topic === TRANSFER && hasShape(log, 3, 1)) return transfer(1, wordAt(log, 0) === 0n);
  if (topic === TRANSFER && hasShape(log, 4, 0)) return transfer(1, false);
  if (topic === TRANSFER_SINGLE && hasShape(log, 4, 2)) return transfer(2, wordAt(log, 1) === 0n);
  if (topic === TRANSFER_BATCH && hasShape(log, 4, 4)) return transfer(2, isEmptyBatch(log));
  return undefined;
}

/** The amounts are the data's last array, so they run from its length word to the end. */
function isEmptyBatch(log: EventLog): boolean {
  const amountsStartDigit = 2 + 2 * (Number(wordAt(log, 1)) + 32);
  return !/[1-9a-f]/.test(log.data.slice(amountsStartDigit));
}

const APPROVAL = toEventSelector("Approval(address,address,uint256)");
const APPROVAL_FOR_ALL = toEventSelector("ApprovalForAll(address,address,bool)");
const PERMIT2_APPROVAL = toEventSelector("Approval(address,address,address,uint160,uint48)");
const PERMIT2_PERMIT = toEventSelector("Permit(address,address,address,uint160,uint48,uint48)");
const PERMIT2_LOCKDOWN = toEventSelector("Lockdown(address,address,address)");

/** The upper half of each amount's range counts as unlimited. */
const ERC20_UNLIMITED = 2n ** 255n;
const PERMIT2_UNLIMITED = 2n ** 159n;
const MAX_UINT256 = 2n ** 256n - 1n;

export interface LoggedApproval {
  owner: Address;
  event: ApprovalEvent;
  /** Older tokens log what is left of an allowance each time that some of it is spent. */
  mayBeRemainder: boolean;
}

type Terms = Pick<ApprovalEvent, "via" | "token" | "spender" | "scope">;

export function decodeApproval(log: EventLog): LoggedApproval | undefined {
  const terms = log.address === PERMIT2 ? permit2Terms(log) : tokenTerms(log);
  if (terms === undefined) return undefined;
  return {
    owner: addressInTopic(log, 1),
    event: { kind: "approval", logIndex: log.logIndex, ...terms },
    mayBeRemainder: terms.via === "erc20" && wordAt(log, 0) !== MAX_UINT256,
  };
}

function tokenTerms(log: EventLog): Terms | undefined {
  // ERC-721's Approval has a fourth topic, and covers one item only.
  if (!hasShape(log, 3, 1)) return undefined;
  const parties = { token: log.address, spender: addressInTopic(log, 2) };
  if (log.topics[0] === APPROVAL) {
    return { via: "erc20", ...parties, scope: scopeOf(wordAt(log, 0), ERC20_UNLIMITED) };
  }
  if (log.topics[0] === APPROVAL_FOR_ALL) {
    return { via: "operator", ...parties, scope: wordAt(log, 0) === 0n ? "revoked" : "unlimited" };
  }
  return undefined;
}

function permit2Terms(log: EventLog): Terms | undefined {
  const [topic] = log.topics;
  if ((topic === PERMIT2_APPROVAL || topic === PERMIT2_PERMIT) && hasShape(log, 4, 2)) {
    return {
      via: "permit2",
      token: addressInTopic(log, 2),
      spender: addressInTopic(log, 3),
      scope: scopeOf(wordAt(log, 0), PERMIT2_UNLIMITED),
    };
  }
  if (topic === PERMIT2_LOCKDOWN && hasShape(log, 2, 2)) {
    return {
      via: "permit2",
      token: addressInWord(wordAt(log, 0)),
      spender: addressInWord(wordAt(log, 1)),
      scope: "revoked",
    };
  }
  return undefined;
}

function scopeOf(amount: bigint, unlimitedFrom: bigint): ApprovalScope {
  if (amount === 0n) return "revoked";
  return amount >= unlimitedFrom ? "unlimited" : "limited";
}
