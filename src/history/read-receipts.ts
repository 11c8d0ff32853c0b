import type { RpcRequest } from "../rpc/reader.ts";
import type { NonceUse } from "./knowledge.ts";
import { isFromBlock, parseOutcome, parseReceiptOf } from "./parse-receipt.ts";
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
      const receipt = parseReceiptOf(result, sent);
      if (!isFromBlock(receipt, use.block)) return use;
      return { ...use, outcome: parseOutcome(receipt, wallet, sent) };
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
