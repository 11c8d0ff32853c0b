import { concatBytes, hexToBytes } from "viem/utils";
import { sha256Hex } from "../../../../core/hash.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { SAMPLE_SIZE } from "../constants.ts";

/**
 * One transaction from each of equal runs, in nonce order. The runs spread the sample over the
 * window, the block's hash keeps a wallet from foreseeing it, and a new transaction barely moves it.
 */
export function sample(transactions: readonly SentTransaction[]): SentTransaction[] {
  if (transactions.length <= SAMPLE_SIZE) return [...transactions];
  const runStart = (run: number) => Math.floor((run * transactions.length) / SAMPLE_SIZE);
  const tickets = transactions.map((transaction) => ({
    transaction,
    draw: sha256Hex(concatBytes([hexToBytes(transaction.blockHash), hexToBytes(transaction.hash)])),
  }));
  return Array.from({ length: SAMPLE_SIZE }, (_, run) =>
    tickets
      .slice(runStart(run), runStart(run + 1))
      .reduce((lowest, ticket) => (ticket.draw < lowest.draw ? ticket : lowest)),
  ).map((ticket) => ticket.transaction);
}
