import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { CachedHistory } from "./knowledge.ts";

/** Raise it when `CachedHistory` or the decoding of events changes: older entries are then ignored. */
export const HISTORY_CACHE_VERSION = 1;

export interface WalletKey {
  chainId: ChainId;
  wallet: Address;
}

/** Keeps what is known of each wallet. It may lose anything, but gives back only what it was given. */
export interface HistoryCache {
  load(key: WalletKey): Promise<CachedHistory | undefined>;
  /** `change` is given the entry as it is now, which another reader may have written since `load`. */
  update(
    key: WalletKey,
    change: (current: CachedHistory | undefined) => CachedHistory,
  ): Promise<void>;
}

export function createMemoryHistoryCache(): HistoryCache {
  const entries = new Map<string, CachedHistory>();
  const nameOf = ({ chainId, wallet }: WalletKey) => `${chainId}:${wallet}`;
  return {
    load: async (key) => entries.get(nameOf(key)),
    async update(key, change) {
      entries.set(nameOf(key), change(entries.get(nameOf(key))));
    },
  };
}
