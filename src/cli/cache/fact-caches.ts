import type { ContractCache, ContractFact, FactCache } from "../../backtest/ports.ts";
import { sha256Hex } from "../../core/hash.ts";
import { type CachePlace, createJsonStore } from "./json-store.ts";

export function createFileFactCache(place: CachePlace): FactCache {
  const store = createJsonStore<string>({ ...place, version: 1 });
  return {
    get: (chainId, wallet) => store.read(`facts/${chainId}/${wallet}`),
    put: (chainId, wallet, json) => store.write(`facts/${chainId}/${wallet}`, json),
  };
}

/** `informants` are the servers that the facts come from, so that one never answers for another. */
export function createFileContractCache(place: CachePlace, informants: string[]): ContractCache {
  const store = createJsonStore<ContractFact>({ ...place, version: 1 });
  const prefix = `contracts/${sha256Hex(informants.join(" ")).slice(2, 18)}`;
  return {
    async get(chainId, addresses) {
      const facts: ContractFact[] = [];
      for (const address of addresses) {
        const fact = await store.read(`${prefix}/${chainId}/${address}`);
        if (fact) facts.push(fact);
      }
      return facts;
    },
    async put(chainId, facts) {
      for (const fact of facts) await store.write(`${prefix}/${chainId}/${fact.address}`, fact);
    },
  };
}
