import type { SentTransaction } from "../../chain/history/types.ts";
import { balanceAt } from "../../chain/rpc/requests.ts";
import { defined } from "../../core/errors.ts";
import type { Address } from "../../protocol/address.ts";
import type { Facts } from "../checks/facts.ts";
import type { FactBook } from "./fact-book.ts";

export async function readBalancesBefore(
  book: FactBook,
  wallet: Address,
  transactions: readonly SentTransaction[],
): Promise<Facts["balancesBeforeWei"]> {
  const questions = transactions.map(({ blockHash, blockNumber }) => {
    const { method, params, parse } = balanceAt(wallet, blockNumber - 1);
    const request = { method, params, parse: (result: unknown) => String(parse(result)) };
    return { key: `balance-before:${blockHash}`, request };
  });
  const balances = await book.answer("reading balances", questions);
  return new Map(transactions.map(({ hash }, index) => [hash, BigInt(defined(balances[index]))]));
}
