import type { SentTransaction } from "../../../../history/sent-transaction.ts";

/** The block's hash ties an answer to one chain, even where two chains share an id. */
export function keyFor(kind: string, { blockHash, nonce }: SentTransaction): string {
  return `${kind}:${blockHash}:${nonce}`;
}
