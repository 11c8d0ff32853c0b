import type { Address } from "../protocol/address.ts";
import type { BlockRef } from "../rpc/reader.ts";
import { parseBytes, parseInteger, parseList, parseRecord } from "../rpc/requests.ts";
import { decodeWalletEvents } from "./events/decode-wallet-events.ts";
import type { EventLog } from "./events/log.ts";
import type { Outcome, Sighting } from "./knowledge.ts";
import { optional, parseAccount, parseHash, parseWei } from "./parse-transaction.ts";

export function parseReceiptOf(result: unknown, sent: Sighting): Record<string, unknown> {
  const receipt = parseRecord(result);
  if (parseHash(receipt.transactionHash) !== sent.hash) throw new Error("it is another receipt");
  return receipt;
}

export function isFromBlock(
  receipt: Record<string, unknown>,
  block: Omit<BlockRef, "timestamp">,
): boolean {
  return (
    parseHash(receipt.blockHash) === block.hash &&
    parseInteger(receipt.blockNumber) === block.number
  );
}

export function parseOutcome(
  receipt: Record<string, unknown>,
  wallet: Address,
  sent: Sighting,
): Outcome {
  const status = optional(receipt.status, parseInteger);
  if (status !== 0 && status !== 1) throw new Error("a receipt has no status");
  // A deposit's gas was bought on L1, whatever price a node fills in.
  const price = sent.isDeposit
    ? "0"
    : (optional(receipt.effectiveGasPrice, parseWei) ?? sent.gasPriceWei);
  if (price === null) throw new Error("a receipt has no gas price");
  const logs = status === 1 ? parseList(receipt.logs).map(parseEventLog) : [];
  return {
    succeeded: status === 1,
    gasUsed: parseInteger(receipt.gasUsed),
    effectiveGasPriceWei: price,
    l1FeeWei: optional(receipt.l1Fee, parseWei),
    events: decodeWalletEvents(logs, wallet, sent.to),
  };
}

function parseEventLog(value: unknown): EventLog {
  const log = parseRecord(value);
  return {
    address: parseAccount(log.address),
    topics: (optional(log.topics, parseList) ?? []).map(parseHash),
    data: parseBytes(log.data),
    logIndex: parseInteger(log.logIndex),
  };
}
