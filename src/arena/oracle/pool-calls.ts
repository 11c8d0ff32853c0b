import { parseAbi } from "viem";
import { chunk } from "../../core/chunk.ts";
import type { Address } from "../../protocol/address.ts";
import {
  type ContractCall,
  contractCall,
  multicallAt,
  tryCallAt,
} from "../../rpc/contract-call.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { type PoolHour, PRICED_SECONDS, poolHour } from "./quote.ts";

const OBSERVE_ABI = parseAbi([
  "function observe(uint32[] secondsAgos) view returns (int56[] ticks, uint160[] perLiquidity)",
]);

/** `observe` searches a ring of up to 65,535 slots, so this many stay under 10 million gas. */
const CALLS_PER_MULTICALL = 60;

export function observeHour(pool: Address): ContractCall<PoolHour> {
  const call = contractCall({
    address: pool,
    abi: OBSERVE_ABI,
    functionName: "observe",
    args: [[PRICED_SECONDS, 0]],
  });
  return { ...call, decode: (data) => poolHour(...call.decode(data)) };
}

/** Each call's answer at the block, by the same key, or null where the contract gave none. */
export async function askContracts<Key, T>(
  reader: ChainReader,
  calls: ReadonlyMap<Key, ContractCall<T>>,
  block: number,
): Promise<Map<Key, T | null>> {
  const batches = chunk([...calls.values()], CALLS_PER_MULTICALL);
  const outcomes = (await reader.readAll(batches.map((it) => multicallAt(it, { block })))).flat();
  const answers = new Map<Key, T | null>();
  for (const [key, call] of calls) {
    let outcome = outcomes[answers.size];
    // Failing without a reason may only mean that the batch ran out of an endpoint's gas.
    if (outcome === undefined || (!outcome.ok && outcome.data === "0x")) {
      outcome = await reader.read(tryCallAt(call, { block }));
    }
    answers.set(key, outcome.ok ? outcome.value : null);
  }
  return answers;
}
