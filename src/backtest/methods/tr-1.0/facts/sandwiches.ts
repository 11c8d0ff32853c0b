import { defined } from "../../../../core/errors.ts";
import type { Hex } from "../../../../core/hash.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { decodeSwap } from "../../../../history/swap-events.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { FactStore } from "../../../../rpc/fact-store.ts";
import { parseLog } from "../../../../rpc/logs.ts";
import type { RpcRequest } from "../../../../rpc/reader.ts";
import { parseList, toQuantity } from "../../../../rpc/requests.ts";
import { readSenders } from "../../../../venues/block-swaps.ts";
import { SWAP_TOPICS } from "../../../../venues/swap-events.ts";
import { type Facts, keyFor } from "../checks/facts.ts";
import { type BlockSwap, findSandwich, type Neighbours, neighboursOf } from "../checks/sandwich.ts";
import { searchableHops } from "../checks/swap-selection.ts";

const STAGE = "looking for sandwiches";
const BUSY_POOL_LOG_BYTES = 64 * 1024;

export async function readSandwiches(
  store: FactStore,
  wallet: Address,
  transactions: readonly SentTransaction[],
): Promise<Facts["sandwiches"]> {
  const neighbours = await store.answer(
    STAGE,
    transactions.map((transaction) => ({
      key: keyFor("neighbours", transaction),
      request: neighboursRequest(transaction),
    })),
  );
  const suspects = neighbours.flat().flatMap(({ before, after }) => [...before, ...after]);
  const senderByHash = await readSenders(store, suspects);
  const senderOf = (txHash: Hex) => defined(senderByHash.get(txHash));
  return new Map(
    transactions.map(({ hash }, index) => [
      hash,
      defined(neighbours[index]).flatMap((hop) => findSandwich(hop, wallet, senderOf) ?? []),
    ]),
  );
}

/** One call covers every pool of a route. */
function neighboursRequest(transaction: SentTransaction): RpcRequest<Neighbours[]> {
  const hops = searchableHops(transaction);
  const block = toQuantity(transaction.blockNumber);
  const address = [...new Set(hops.map(({ pool }) => pool))];
  return {
    method: "eth_getLogs",
    params: [{ address, topics: [SWAP_TOPICS], fromBlock: block, toBlock: block }],
    expectedBytes: BUSY_POOL_LOG_BYTES,
    parse(result) {
      const swaps = parseSwaps(result);
      return hops.flatMap(({ logIndex }) => {
        const own = swaps.find((swap) => swap.logIndex === logIndex);
        // A lagging node returns no logs, which must not be read as "no sandwich".
        if (own?.txHash !== transaction.hash) throw new Error("the wallet's own swap is missing");
        return neighboursOf(own, swaps) ?? [];
      });
    },
  };
}

function parseSwaps(result: unknown): BlockSwap[] {
  const logs = parseList(result).map(parseLog);
  return logs
    .sort((a, b) => a.logIndex - b.logIndex)
    .flatMap((log) => {
      const swap = decodeSwap(log);
      return swap ? [{ ...swap, txHash: log.transactionHash }] : [];
    });
}
