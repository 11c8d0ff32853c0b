import { defined } from "../../../../core/errors.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { FactStore } from "../../../../rpc/fact-store.ts";
import { balanceAt } from "../../../../rpc/requests.ts";
import type { Facts } from "../checks/facts.ts";

export async function readBalancesBefore(
  store: FactStore,
  wallet: Address,
  transactions: readonly SentTransaction[],
): Promise<Facts["balancesBeforeWei"]> {
  const questions = transactions.map(({ blockHash, blockNumber }) => {
    const { method, params, parse } = balanceAt(wallet, blockNumber - 1);
    const request = { method, params, parse: (result: unknown) => String(parse(result)) };
    return { key: `balance-before:${blockHash}`, request };
  });
  const balances = await store.answer("reading balances", questions);
  return new Map(transactions.map(({ hash }, index) => [hash, BigInt(defined(balances[index]))]));
}
