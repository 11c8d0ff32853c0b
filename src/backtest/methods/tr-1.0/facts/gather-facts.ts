import { defined } from "../../../../core/errors.ts";
import { ascending } from "../../../../core/integer-math.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { FactStore } from "../../../../rpc/fact-store.ts";
import type { BlockRef } from "../../../../rpc/reader.ts";
import { balanceAt } from "../../../../rpc/requests.ts";
import type { AddressLists } from "../../../ports.ts";
import type { ContractSources } from "../../../sources/contracts.ts";
import { type Conduct, transactionsToScore } from "../build-report.ts";
import { spendersOf } from "../checks/approvals.ts";
import { possibleSweeps } from "../checks/consistency-signals.ts";
import { counterpartiesOf } from "../checks/counterparties.ts";
import type { Facts } from "../checks/facts.ts";
import { pricesToCompare } from "../checks/gas.ts";
import { sample } from "../checks/sample.ts";
import { poolsToAuthenticate, replayable, sandwichSearch } from "../checks/swap-selection.ts";
import { readBlockMedians } from "./block-prices.ts";
import { readQuotes, readUniswapPools } from "./quotes.ts";
import { readSandwiches } from "./sandwiches.ts";
import { readSpenderKinds } from "./spenders.ts";

/** Reads everything that the checks will ask about a history, or throws. */
export async function gatherFacts(
  sources: ContractSources & { lists: AddressLists },
  store: FactStore,
  history: Conduct & { to: BlockRef },
): Promise<Omit<Facts, "hasLists">> {
  const { chainId, wallet } = history;
  const transactions = transactionsToScore(history);

  const listMatches = await matchLists(sources.lists, counterpartiesOf(transactions));
  const spenders = spendersOf(transactions);
  const spenderKinds = await readSpenderKinds(sources, store, history, spenders, listMatches);

  const uniswapPools = await readUniswapPools(store, {
    chainId,
    block: history.to.number,
    addresses: poolsToAuthenticate(transactions),
  });
  const toReplay = sample(replayable(transactions, uniswapPools));
  const quotes = await readQuotes(store, chainId, toReplay, uniswapPools);
  return {
    listMatches,
    spenderKinds,
    uniswapPools,
    quotes,
    sandwiches: await readSandwiches(store, wallet, sandwichSearch(transactions, quotes).searched),
    blockMedianPricesWei: await readBlockMedians(store, pricesToCompare(transactions)),
    balancesBeforeWei: await readBalancesBefore(store, wallet, possibleSweeps(transactions)),
  };
}

/** The names are hashed, so their order must not depend on who keeps the lists. */
async function matchLists(lists: AddressLists, addresses: readonly Address[]) {
  const matches = [...(await lists.match(addresses))];
  return new Map(matches.map(([address, names]) => [address, [...new Set(names)].sort(ascending)]));
}

async function readBalancesBefore(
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
