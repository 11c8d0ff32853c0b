import { defined } from "../../../../core/errors.ts";
import { floorDiv } from "../../../../core/integer-math.ts";
import { median, ratio, times } from "../../../../core/ratio.ts";
import { isDeposit, optional } from "../../../../history/parse.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { FactStore } from "../../../../rpc/fact-store.ts";
import type { RpcRequest } from "../../../../rpc/reader.ts";
import {
  parseBigint,
  parseBytes,
  parseList,
  parseRecord,
  wholeBlock,
} from "../../../../rpc/requests.ts";
import type { Facts } from "../checks/facts.ts";

const FIRST_FEE_MARKET_TYPE = 2n;

export async function readBlockMedians(
  store: FactStore,
  transactions: readonly SentTransaction[],
): Promise<Facts["blockMedianPricesWei"]> {
  const doubledMedians = await store.answer(
    "comparing gas prices",
    transactions.map((transaction) => ({
      key: `gas:${transaction.blockHash}`,
      request: doubledMedianPrice(transaction),
    })),
  );
  return new Map(
    transactions.map(({ hash }, index) => [hash, ratio(BigInt(defined(doubledMedians[index])), 2)]),
  );
}

/** Twice the median, so that the mean of the middle two is a whole number of wei. */
function doubledMedianPrice({ blockNumber, blockHash, hash }: SentTransaction): RpcRequest<string> {
  return wholeBlock(blockNumber, (block, ref) => {
    if (ref.hash !== blockHash) throw new Error("it is another block");
    const listed = parseList(block.transactions).map((entry) =>
      parseBytes(parseRecord(entry).hash),
    );
    if (!listed.includes(hash)) throw new Error("the block lacks the wallet's transaction");
    const doubled = times(median(paidPricesWei(block).map((price) => ratio(price))), 2);
    return String(floorDiv(doubled.n, doubled.d));
  });
}

/** The effective gas price of each of a block's transactions that paid one, without its receipts. */
export function paidPricesWei(block: Record<string, unknown>): bigint[] {
  const baseFee = optional(block.baseFeePerGas, parseBigint);
  return parseList(block.transactions)
    .map((transaction) => effectivePrice(parseRecord(transaction), baseFee))
    .filter((price) => price > 0n);
}

/** Some providers give the fee cap as `gasPrice`, so the price is worked out wherever it can be. */
function effectivePrice(transaction: Record<string, unknown>, baseFee: bigint | null): bigint {
  if (isDeposit(transaction)) return 0n;
  const field = (name: string) => optional(transaction[name], parseBigint);
  const [cap, tip] = [field("maxFeePerGas"), field("maxPriorityFeePerGas")];
  const isFeeMarket = (field("type") ?? 0n) >= FIRST_FEE_MARKET_TYPE;
  if (!isFeeMarket || baseFee === null || cap === null || tip === null) {
    return field("gasPrice") ?? 0n;
  }
  if (baseFee + tip > cap) return cap;
  return baseFee + tip;
}
