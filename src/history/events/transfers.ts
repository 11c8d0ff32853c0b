import { toEventSelector } from "viem/utils";
import type { Address } from "../../protocol/address.ts";
import { addressInTopic, type EventLog, hasShape, wordAt } from "./log.ts";

const TRANSFER = toEventSelector("Transfer(address,address,uint256)");
const TRANSFER_SINGLE = toEventSelector("TransferSingle(address,address,address,uint256,uint256)");
const TRANSFER_BATCH = toEventSelector(
  "TransferBatch(address,address,address,uint256[],uint256[])",
);

export interface TokenTransfer {
  from: Address;
  to: Address;
  isZero: boolean;
}

/** A transfer of an ERC-20, ERC-721 or ERC-1155 token. */
export function decodeTransfer(log: EventLog): TokenTransfer | undefined {
  const transfer = (fromTopic: number, isZero: boolean) => ({
    from: addressInTopic(log, fromTopic),
    to: addressInTopic(log, fromTopic + 1),
    isZero,
  });
  const [topic] = log.topics;
  if (topic === TRANSFER && hasShape(log, 3, 1)) return transfer(1, wordAt(log, 0) === 0n);
  if (topic === TRANSFER && hasShape(log, 4, 0)) return transfer(1, false);
  if (topic === TRANSFER_SINGLE && hasShape(log, 4, 2)) return transfer(2, wordAt(log, 1) === 0n);
  if (topic === TRANSFER_BATCH && hasShape(log, 4, 4)) return transfer(2, isEmptyBatch(log));
  return undefined;
}

/** The amounts are the data's last array, so they run from its length word to the end. */
function isEmptyBatch(log: EventLog): boolean {
  const amountsStartDigit = 2 + 2 * (Number(wordAt(log, 1)) + 32);
  return !/[1-9a-f]/.test(log.data.slice(amountsStartDigit));
}
