import { decodeEventLog, parseAbi, toEventSelector, zeroAddress } from "viem";
import { type Address, lowerAddress } from "../../protocol/address.ts";
import { ACP } from "../../rpc/address-book.ts";
import type { ChainLog } from "../../rpc/logs.ts";

const V1_EVENTS = parseAbi([
  "event JobCreated(uint256 jobId, address indexed client, address indexed provider, address indexed evaluator)",
]);

const JOB_MANAGER_EVENTS = parseAbi([
  "event JobCreated(uint256 indexed jobId, uint256 indexed accountId, address indexed client, address provider, address evaluator, uint256 expiredAt)",
]);

/** A job may be created without a provider, and be given one later. */
const V3_EVENTS = parseAbi([
  "event JobCreated(uint256 indexed jobId, address indexed client, address indexed provider, address evaluator, uint256 expiredAt, address hook)",
  "event ProviderSet(uint256 indexed jobId, address indexed provider)",
]);

export const PROVIDER_TOPICS = [...V1_EVENTS, ...JOB_MANAGER_EVENTS, ...V3_EVENTS].map((event) =>
  toEventSelector(event),
);

/** The provider that a log of an ACP contract names, if it names one. */
export function decodeProvider({ address, topics, data }: ChainLog): Address | undefined {
  const [signature, ...indexed] = topics;
  if (signature === undefined) return undefined;
  try {
    const abi = eventsOf(address);
    const { provider } = decodeEventLog({ abi, data, topics: [signature, ...indexed] }).args;
    return provider === zeroAddress ? undefined : lowerAddress(provider);
  } catch {
    return undefined;
  }
}

function eventsOf(contract: Address) {
  if (contract === ACP.v1) return V1_EVENTS;
  return contract === ACP.v3 ? V3_EVENTS : JOB_MANAGER_EVENTS;
}
