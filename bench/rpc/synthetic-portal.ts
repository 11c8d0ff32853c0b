import type { BlockSource } from "../../devnet/stand-ins/portal-dataset.ts";
import type { PortalBlock } from "../../devnet/stand-ins/portal-query.ts";
import { toQuantity } from "../../src/rpc/requests.ts";
import type { SyntheticChain } from "./synthetic-chain.ts";
import type { Fields } from "./synthetic-records.ts";

/** What a portal would hold of a synthetic chain whose only transactions are in these blocks. */
export function indexSyntheticChain(
  chain: SyntheticChain,
  head: number,
  blocks: readonly number[],
): BlockSource {
  const ask = <T>(method: string, ...params: unknown[]) => chain[method]?.(...params) as T;

  function readBlock(number: number): PortalBlock {
    const block = ask<Fields & { transactions: Fields[] }>(
      "eth_getBlockByNumber",
      toQuantity(number),
      true,
    );
    const rows = block.transactions.flatMap((transaction) => {
      const receipt = ask<{ logs: Fields[] } | null>("eth_getTransactionReceipt", transaction.hash);
      const transactionIndex = Number(transaction.transactionIndex);
      const place = { transactionIndex, transactionHash: transaction.hash };
      return receipt === null
        ? []
        : {
            transaction: { ...transaction, transactionIndex, nonce: Number(transaction.nonce) },
            logs: receipt.logs.map((log) => ({ ...log, ...place })),
          };
    });
    return {
      header: { number, hash: block.hash, timestamp: Number(block.timestamp) },
      transactions: rows.map(({ transaction }) => transaction),
      logs: rows.flatMap(({ logs }) => logs),
    } as unknown as PortalBlock;
  }

  return {
    readHead: () => head,
    readBlocks: (from, to) =>
      [...new Set([from, ...blocks.filter((block) => block > from && block < to), to])].map(
        readBlock,
      ),
  };
}
