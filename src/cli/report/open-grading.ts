import type { GradingSources } from "../../backtest/grade-wallet.ts";
import { isUrl, type ListSource, parseListSource } from "../../backtest/lists/list-source.ts";
import {
  downloadList,
  type LoadedList,
  loadList,
  MAX_LIST_BYTES,
} from "../../backtest/lists/load-list.ts";
import {
  createMemoryContractCache,
  createMemoryFactCache,
  createMemoryLists,
} from "../../backtest/memory-ports.ts";
import { DEFAULT_LISTS, DEFAULT_SOURCIFY_URL } from "../../backtest/sources/defaults.ts";
import { createSourcifyCheck } from "../../backtest/sources/sourcify.ts";
import { assert } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import { counted } from "../../core/text.ts";
import type { ChainId } from "../../protocol/chains.ts";
import type { Envelope } from "../../protocol/report.ts";
import type { BlockRef, ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { createFileContractCache, createFileFactCache } from "../cache/fact-caches.ts";
import { type Io, warn } from "../io.ts";
import { openChain } from "../open-chain.ts";
import type { ChainFlags, FactFlags } from "../options/sources.ts";
import { readUserFile } from "../read-user-file.ts";

const GENESIS_HASHES: Record<ChainId, Hex> = {
  1: "0xd4e56740f876aef8c010b86a40d5f56745a118d0906a34e69aec8c0db1cb8fa3",
  8453: "0xf712aa9241cc24369b143cf6dce85f0902a9731e70d66818a3a5845b296c73dd",
};

export async function openGrading(
  io: Io,
  chainId: ChainId,
  flags: ChainFlags & FactFlags,
): Promise<GradingSources> {
  const { cacheFolder: folder, ...chain } = openChain(io, chainId, flags);
  const sourcifyUrl = flags.sourcify ?? DEFAULT_SOURCIFY_URL;
  const place = folder && { folder, onWarning: (text: string) => warn(io, `warning: ${text}`) };
  // Two test chains can hold different code at one address.
  const informants = [sourcifyUrl, ...((chain.network === "local" && flags.rpc) || [])];
  return {
    ...chain,
    runtime: io.runtime,
    lists: createMemoryLists(await loadLists(io, flags.list ?? DEFAULT_LISTS.map(defaultList))),
    network: chain.network === "local" ? await networkOf(chain.reader, chainId) : chain.network,
    checkVerification: createSourcifyCheck(io.runtime, sourcifyUrl),
    contracts: place ? createFileContractCache(place, informants) : createMemoryContractCache(),
    factCache: place ? createFileFactCache(place) : createMemoryFactCache(),
  };
}

/** An endpoint on this machine may be a test chain, or the user's own node of the real one. */
async function networkOf(reader: ChainReader, chainId: ChainId): Promise<Envelope["network"]> {
  const genesis = await reader.read<BlockRef | null>({
    ...blockHeader(0),
    onUnsupported: () => null,
  });
  return genesis?.hash === GENESIS_HASHES[chainId] ? "mainnet" : "local";
}

function defaultList(text: string): ListSource {
  const source = parseListSource(text);
  assert(!("error" in source), "the default lists are well formed");
  return source;
}

/** Lists are read afresh for every run: a gate must not pass on a copy of unknown age. */
async function loadLists(io: Io, sources: readonly ListSource[] | false): Promise<LoadedList[]> {
  const lists: LoadedList[] = [];
  for (const source of sources || []) {
    const list = isUrl(source.location)
      ? await downloadList(io.runtime, source)
      : loadList(source.name, await readUserFile(source.location, MAX_LIST_BYTES));
    if (list.badRowCount > 0) warnOfBadRows(io, list);
    lists.push(list);
  }
  return lists;
}

function warnOfBadRows(io: Io, { name, badRowCount, badRows }: LoadedList): void {
  warn(io, `warning: the list "${name}" has ${counted(badRowCount, "row")} with no valid address`);
  for (const { row, text } of badRows) warn(io, `  row ${row}: ${text}`);
}
