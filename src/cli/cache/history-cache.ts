import { HISTORY_CACHE_VERSION, type HistoryCache, type WalletKey } from "../../history/cache.ts";
import type { CachedHistory } from "../../history/knowledge.ts";
import { createJsonStore, type JsonStoreOptions } from "./json-store.ts";

/** One file for each wallet, under `folder`. */
export function createFileHistoryCache(
  folder: string,
  onWarning?: JsonStoreOptions["onWarning"],
): HistoryCache {
  const store = createJsonStore<CachedHistory>({
    folder,
    version: HISTORY_CACHE_VERSION,
    onWarning,
  });
  const keyOf = ({ chainId, wallet }: WalletKey) => `history/${chainId}/${wallet}`;
  return {
    load: (key) => store.read(keyOf(key)),
    update: async (key, change) => store.write(keyOf(key), change(await store.read(keyOf(key)))),
  };
}
