import { ascending } from "../core/integer-math.ts";
import type { Address } from "../protocol/address.ts";
import type { LoadedList } from "./lists/load-list.ts";
import type { AddressLists, ContractCache, ContractFact, FactCache } from "./ports.ts";

/** Lists that share a name act as one. */
export function createMemoryLists(loaded: readonly LoadedList[]): AddressLists {
  const lists = loaded
    .toSorted((a, b) => ascending(a.name, b.name))
    .map(({ name, version, addressCount, badRowCount, addresses }) => ({
      about: { name, version, addressCount, badRowCount },
      members: new Set(addresses),
    }));
  const namesFor = (address: Address) =>
    lists.filter(({ members }) => members.has(address)).map(({ about }) => about.name);
  return {
    versions: async () => lists.map(({ about }) => about),
    async match(addresses) {
      const listed = addresses.filter((address) => namesFor(address).length > 0);
      return new Map(listed.map((address) => [address, namesFor(address)]));
    },
  };
}

export function createMemoryContractCache(): ContractCache {
  const held = new Map<string, ContractFact>();
  return {
    get: async (chainId, addresses) =>
      addresses.flatMap((address) => held.get(`${chainId}:${address}`) ?? []),
    async put(chainId, facts) {
      for (const fact of facts) held.set(`${chainId}:${fact.address}`, fact);
    },
  };
}

export function createMemoryFactCache(): FactCache {
  const held = new Map<string, string>();
  return {
    get: async (chainId, wallet) => held.get(`${chainId}:${wallet}`),
    put: async (chainId, wallet, json) => void held.set(`${chainId}:${wallet}`, json),
  };
}
