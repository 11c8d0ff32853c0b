import type { Address } from "../../protocol/address.ts";
import { decodeWalletEvents } from "../events/decode-wallet-events.ts";
import type { EventLog } from "../events/log.ts";
import type { RpcRequest } from "../rpc/reader.ts";
import { parseBytes, parseInteger, parseList, parseRecord } from "../rpc/values.ts";
import type { NonceUse, Outcome, Sighting } from "./knowledge.ts";
import { optional, parseAccount, parseHash, parseWei } from "./parse-transaction.ts";
import { doubt, type Search } from "./search.ts";

/** Adds the outcome to each sent transaction that lacks one. */
export async function readReceipts(
  search: Search,
  uses: readonly NonceUse[],
  onReceipt: () => void,
): Promise<void> {
  const { reader, wallet, view, knowledge } = search;
  const misplaced: NonceUse[] = [];
  const requests = uses.flatMap((use): RpcRequest<NonceUse>[] => {
    const { sent, outcome } = use;
    if (sent === null || outcome) return [];
    const parse = (result: unknown): NonceUse => {
      // A transaction whose receipt never comes may not exist, so it is not left in the cache.
      knowledge.uses.delete(use.nonce);
      const receipt = parseRecord(result);
      if (parseHash(receipt.transactionHash) !== sent.hash)
        throw new Error("it is another receipt");
      const isInBlock =
        parseHash(receipt.blockHash) === use.block.hash &&
        parseInteger(receipt.blockNumber) === use.block.number;
      return isInBlock ? { ...use, outcome: parseOutcome(receipt, wallet, sent) } : use;
    };
    return [{ method: "eth_getTransactionReceipt", params: [sent.hash], parse }];
  });
  await reader.readAll(requests, (use) => {
    if (use.outcome) knowledge.uses.set(use.nonce, { ...use, view });
    else misplaced.push(use);
    onReceipt();
  });
  for (const { nonce, block } of misplaced.filter(isFirstOfBlock)) {
    doubt(search, block.number, `the receipt for nonce ${nonce} is not from block ${block.number}`);
  }
}

function isFirstOfBlock(use: NonceUse, index: number, all: readonly NonceUse[]): boolean {
  return all.findIndex((other) => other.block.number === use.block.number) === index;
}

function parseOutcome(receipt: Record<string, unknown>, wallet: Address, sent: Sighting): Outcome {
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
