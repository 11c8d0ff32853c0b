import type { RpcRequest } from "../rpc/reader.ts";
import { parseInteger, parseRecord } from "../rpc/values.ts";
import type { NonceUse } from "./knowledge.ts";
import { parseOutcome } from "./parse-receipt.ts";
import { parseHash } from "./parse-transaction.ts";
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
