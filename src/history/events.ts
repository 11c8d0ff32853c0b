import { toEventSelector } from "viem/utils";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import { PERMIT2 } from "../rpc/address-book.ts";
import { knownToken } from "../venues/assets.ts";
import { addressInTopic, hasShape, type LogFields, wordAt } from "./log.ts";

// The logs that show a wallet to have acted without sending a transaction.

export const ENTRY_POINTS: readonly Address[] = [
  "0x5ff137d4b0fdcd49dca30c7cf57e578a026d2789", // 0.6
  "0x0000000071727de22e5e9d8baf0edac6f37da032", // 0.7
  "0x4337084d9e255ff0702461cf8895ce9e3b5ff108", // 0.8
  "0x433709009b8330fda32311df1c2afa402ed8d009", // 0.9
];

export const TOPICS = {
  userOperation: toEventSelector(
    "UserOperationEvent(bytes32,address,address,uint256,bool,uint256,uint256)",
  ),
  beforeExecution: toEventSelector("BeforeExecution()"),
  safeSuccess: toEventSelector("ExecutionSuccess(bytes32,uint256)"),
  safeFailure: toEventSelector("ExecutionFailure(bytes32,uint256)"),
  moduleSuccess: toEventSelector("ExecutionFromModuleSuccess(address)"),
  moduleFailure: toEventSelector("ExecutionFromModuleFailure(address)"),
  transfer: toEventSelector("Transfer(address,address,uint256)"),
  approval: toEventSelector("Approval(address,address,uint256)"),
  authorizationUsed: toEventSelector("AuthorizationUsed(address,bytes32)"),
  permit2Approval: toEventSelector("Approval(address,address,address,uint160,uint48)"),
  permit2Permit: toEventSelector("Permit(address,address,address,uint160,uint48,uint48)"),
} as const;

/** Each of these uses one of a Safe's nonces. A module's execution uses none. */
const OWNER_RESULTS = [TOPICS.safeSuccess, TOPICS.safeFailure];
export const SAFE_RESULTS = [...OWNER_RESULTS, TOPICS.moduleSuccess, TOPICS.moduleFailure];

/** The sender of a user operation, if this is an EntryPoint's log of one. */
export function operationSender(log: LogFields): Address | undefined {
  const isOperation = log.topics[0] === TOPICS.userOperation && hasShape(log, 4, 4);
  return isOperation && ENTRY_POINTS.includes(log.address) ? addressInTopic(log, 2) : undefined;
}

export function isSafeResult({ topics: [topic] }: LogFields): boolean {
  return topic !== undefined && SAFE_RESULTS.includes(topic);
}

export function usesSafeNonce({ topics: [topic] }: LogFields): boolean {
  return topic !== undefined && OWNER_RESULTS.includes(topic);
}

/** The signer of an EIP-3009 payment in a known token. */
export function authorizerOf(chainId: ChainId, log: LogFields): Address | undefined {
  const isAuthorization = log.topics[0] === TOPICS.authorizationUsed && hasShape(log, 3, 0);
  return isAuthorization && knownToken(chainId, log.address) ? addressInTopic(log, 1) : undefined;
}

export interface TokenEvent {
  kind: "transfer" | "approval";
  token: Address;
  owner: Address;
  /** The recipient or the spender. */
  other: Address;
  amount: bigint;
}

/** A transfer or grant of a known token. Anyone can log one of zero, so those are left out. */
export function knownTokenEvent(chainId: ChainId, log: LogFields): TokenEvent | undefined {
  const event = log.address === PERMIT2 ? permit2Grant(log) : erc20Event(log);
  return event && event.amount > 0n && knownToken(chainId, event.token) ? event : undefined;
}

function erc20Event(log: LogFields): TokenEvent | undefined {
  const [topic] = log.topics;
  if ((topic !== TOPICS.transfer && topic !== TOPICS.approval) || !hasShape(log, 3, 1)) return;
  return {
    kind: topic === TOPICS.transfer ? "transfer" : "approval",
    token: log.address,
    owner: addressInTopic(log, 1),
    other: addressInTopic(log, 2),
    amount: wordAt(log, 0),
  };
}

function permit2Grant(log: LogFields): TokenEvent | undefined {
  const [topic] = log.topics;
  const isGrant = topic === TOPICS.permit2Approval || topic === TOPICS.permit2Permit;
  if (!isGrant || !hasShape(log, 4, 2)) return undefined;
  return {
    kind: "approval",
    token: addressInTopic(log, 2),
    owner: addressInTopic(log, 1),
    other: addressInTopic(log, 3),
    amount: wordAt(log, 0),
  };
}
