import { parseAbi } from "viem";
import { counted } from "../../core/text.ts";
import type { Address } from "../../protocol/address.ts";
import {
  type PricePath,
  RING_SLOTS_NEEDED,
  type ShortRing,
} from "../../protocol/arena/universe.ts";
import { contractCall } from "../../rpc/contract-call.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { askContracts } from "./pool-calls.ts";

/** The protocols' `slot0` differ only after these fields. */
const SLOT0_ABI = parseAbi([
  "function slot0() view returns (uint160 price, int24 tick, uint16 index, uint16 cardinality)",
]);

export const RING_REMEDY = `Anyone can lengthen a ring by calling increaseObservationCardinalityNext on the pool, in steps that fit a transaction's gas, up to ${RING_SLOTS_NEEDED} or more. The new slots come into use once the ring next wraps.`;

/** The pools whose observation buffer would not cover an hour with a trade in every second. */
export async function findShortRings(
  reader: ChainReader,
  paths: readonly PricePath[],
  block: number,
): Promise<ShortRing[]> {
  const protocols = new Map(
    paths.flatMap(({ protocol, pools }) => pools.map((pool) => [pool, protocol] as const)),
  );
  const slot0 = (address: Address) =>
    contractCall({ address, abi: SLOT0_ABI, functionName: "slot0" });
  const calls = new Map(
    [...protocols].map(([pool, protocol]) => [{ protocol, pool }, slot0(pool)]),
  );
  const answers = await askContracts(reader, calls, block);
  return [...answers].flatMap(([pool, answer]) => {
    const slots = answer?.[3];
    return slots !== undefined && slots < RING_SLOTS_NEEDED ? [{ ...pool, slots }] : [];
  });
}

export function describeRing({ protocol, pool, slots }: ShortRing): string {
  return `The ${protocol} pool ${pool} keeps ${counted(slots, "observation")}.`;
}
