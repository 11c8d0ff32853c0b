import { homedir } from "node:os";
import { join } from "node:path";
import { DEFAULT_EXPLORER_URLS } from "../backtest/sources/defaults.ts";
import { createMemoryHistoryCache } from "../history/cache.ts";
import { createExplorerHints } from "../history/explorer-hints.ts";
import type { ChainId } from "../protocol/chains.ts";
import type { Envelope } from "../protocol/report.ts";
import { DEFAULT_RPC_URLS, endpointSchema } from "../rpc/endpoint.ts";
import { openLocalReader } from "../rpc/pool.ts";
import { createFileHistoryCache } from "./cache/history-cache.ts";
import { type Io, UsageError, warn } from "./io.ts";
import type { ChainFlags } from "./options/sources.ts";

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function isLocalChain(urls: readonly string[]): boolean {
  return urls.every((url) => LOOPBACK_HOST.test(new URL(url).hostname));
}

/** A reader for the endpoints that a flag gave. */
export function openEndpoints(io: Io, chainId: number, urls: readonly string[], flag: string) {
  for (const url of urls) {
    const [issue] = endpointSchema.safeParse(url).error?.issues ?? [];
    if (issue) throw new UsageError(`${flag} ${issue.message}.`);
  }
  return openLocalReader({ chainId, urls, runtime: io.runtime });
}

/** All that reading a wallet's history needs, from the flags or the defaults. */
export function openChain(io: Io, chainId: ChainId, flags: ChainFlags) {
  const urls = flags.rpc ?? DEFAULT_RPC_URLS[chainId];
  const reader = openEndpoints(io, chainId, urls, "--rpc");
  const network: Envelope["network"] = isLocalChain(urls) ? "local" : "mainnet";
  const explorerUrl = flags.explorer ?? (flags.rpc ? undefined : DEFAULT_EXPLORER_URLS[chainId]);
  const cacheFolder = findCacheFolder(io, flags, network);
  return {
    reader,
    network,
    cacheFolder,
    hints: explorerUrl === undefined ? undefined : createExplorerHints(io.runtime, explorerUrl),
    historyCache:
      cacheFolder === undefined
        ? createMemoryHistoryCache()
        : createFileHistoryCache(cacheFolder, (message) => warn(io, `warning: ${message}`)),
  };
}

/** A test chain borrows its mainnet's id, so each network has a folder of its own. */
function findCacheFolder(io: Io, { cache }: ChainFlags, network: Envelope["network"]) {
  if (cache === false) return undefined;
  const userCache = io.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache ?? join(userCache, "trackrecord"), network);
}
