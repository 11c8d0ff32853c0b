import { concatBytes, hexToBytes } from "viem/utils";
import { sha256Hex } from "../../../../core/hash.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { SAMPLE_SIZE } from "../constants.ts";

/**
 * Splits the transactions into equal runs by nonce, and picks one from each. That spreads the
 * sample over the window, and a new transaction barely changes it. Picks depend on block hashes, so
 * a wallet cannot predict them.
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
