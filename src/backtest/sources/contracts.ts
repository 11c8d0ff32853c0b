import { chunk } from "../../core/chunk.ts";
import type { Runtime } from "../../core/runtime.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Address } from "../../protocol/address.ts";
import type { ChainId } from "../../protocol/chains.ts";
import type { CheckVerification, ContractCache, ContractFact } from "../ports.ts";

const UNVERIFIED_HOLDS_MS = DAY_MS;
const LOOKUPS_AT_ONCE = 4;

export interface ContractSources {
  contracts: ContractCache;
  checkVerification: CheckVerification;
  runtime: Runtime;
}

/** Whether each of these contracts, which had code at `blockNumber`, has verified source. */
export async function readVerification(
  { contracts, checkVerification, runtime }: ContractSources,
  chainId: ChainId,
  addresses: readonly Address[],
  blockNumber: number,
): Promise<Map<Address, boolean>> {
  const cached = await contracts.get(chainId, addresses);
  const stillHolds = ({ verified, checkedAt }: ContractFact) =>
    verified || runtime.now() - checkedAt < UNVERIFIED_HOLDS_MS;
  const statuses = new Map(cached.filter(stillHolds).map((fact) => [fact.address, fact.verified]));

  const unknown = addresses.filter((address) => !statuses.has(address));
  for (const group of chunk(unknown, LOOKUPS_AT_ONCE)) {
    const lookups = await Promise.allSettled(
      group.map(async (address): Promise<ContractFact> => {
        const verified = await checkVerification(chainId, address);
        return { address, seenAtBlock: blockNumber, verified, checkedAt: runtime.now() };
      }),
    );
    // Answers are kept before a failure is raised, so that a throttled wallet still gets further.
    const facts = lookups.flatMap((lookup) => (lookup.status === "fulfilled" ? lookup.value : []));
    if (facts.length > 0) await contracts.put(chainId, facts);
    const failed = lookups.find((lookup) => lookup.status === "rejected");
    if (failed) throw failed.reason;
    for (const { address, verified } of facts) statuses.set(address, verified);
  }
  return statuses;
}
