// An agent's ordinal is its place in the order of ids. It is stored, so the formulas never change.
import type { ChainId } from "../protocol/chains.ts";

/** Leaves room for more chains. */
const SLOTS_PER_TOKEN = 64;
const CHAIN_SLOTS: Record<ChainId, number> = { 1: 0, 8453: 1 };

const FIRST_ACP_ORDINAL = 2 ** 48;
const LOGS_PER_BLOCK = 2 ** 18;

/** ERC-8004 agents come first: by token number, and Ethereum's before Base's. */
export function registryOrdinal(chainId: ChainId, tokenId: number): number {
  return tokenId * SLOTS_PER_TOKEN + CHAIN_SLOTS[chainId];
}

/** ACP providers follow, in the order of the logs that first named them. */
export function acpOrdinal(blockNumber: number, logIndex: number): number {
  return FIRST_ACP_ORDINAL + blockNumber * LOGS_PER_BLOCK + logIndex;
}
