import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { ListVersion } from "../protocol/report.ts";

/** Both methods throw `UnavailableError` while a configured list has never loaded. */
export interface AddressLists {
  /** Empty when no list is configured. */
  versions(): Promise<ListVersion[]>;
  /** The names of the lists that hold each address. Addresses on none are left out. */
  match(addresses: readonly Address[]): Promise<Map<Address, string[]>>;
}

/** Whether a contract's source is verified. Throws `UnavailableError` when that is not known. */
export type CheckVerification = (chainId: ChainId, address: Address) => Promise<boolean>;

export interface ContractFact {
  address: Address;
  /** A block at which it had code. Before it, the address may have had none. */
  seenAtBlock: number;
  verified: boolean;
  /** When Sourcify was last asked, in epoch milliseconds. */
  checkedAt: number;
}

/** Shared by all wallets. Grading decides when an entry is too old to use. */
export interface ContractCache {
  get(chainId: ChainId, addresses: readonly Address[]): Promise<ContractFact[]>;
  /** Replaces what is held for these addresses. */
  put(chainId: ChainId, facts: readonly ContractFact[]): Promise<void>;
}

/** One JSON text for each wallet, with its own format version. Losing it only costs calls. */
export interface FactCache {
  get(chainId: ChainId, wallet: Address): Promise<string | undefined>;
  put(chainId: ChainId, wallet: Address, json: string): Promise<void>;
}
