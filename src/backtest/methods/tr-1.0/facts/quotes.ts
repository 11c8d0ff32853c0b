import { defined } from "../../../../core/errors.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import { tradeOf } from "../../../../history/swap-events.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { ChainId } from "../../../../protocol/chains.ts";
import type { FactStore, Question } from "../../../../rpc/fact-store.ts";
import { authenticatePools, type UniswapPool } from "../../../../venues/authenticate.ts";
import { quoteAt, sqrtPriceAt } from "../../../../venues/quote.ts";
import { type Facts, keyFor, type Quotes } from "../checks/facts.ts";
import { swapsIn } from "../checks/swap-selection.ts";
import { SWAPS } from "../constants.ts";

export async function readUniswapPools(
  store: FactStore,
  query: { chainId: ChainId; block: number; addresses: readonly Address[] },
): Promise<Facts["uniswapPools"]> {
  const keyOf = (address: Address) => `pool:${address}`;
  const recall = (address: Address) => store.recall<UniswapPool | null>(keyOf(address));
  const addresses = query.addresses.filter((address) => recall(address) === undefined);
  await authenticatePools(store.reader, { ...query, addresses }, (address, pool) =>
    store.keep(keyOf(address), pool),
  );
  return new Map(
    query.addresses.flatMap((address) => {
      const pool = recall(address);
      return pool ? [[address, pool]] : [];
    }),
  );
}

export async function readQuotes(
  store: FactStore,
  chainId: ChainId,
  transactions: readonly SentTransaction[],
  pools: Facts["uniswapPools"],
): Promise<Facts["quotes"]> {
  const replays = transactions.map((transaction) => ({
    hash: transaction.hash,
    ...replayQuestions(chainId, transaction, pools),
  }));
  await store.answer(
    "replaying swaps",
    replays.flatMap(({ price, tiers }) => [price, ...tiers.values()]),
  );
  const amountOf = ({ key }: Question<string>) => BigInt(defined(store.recall<string>(key)));
  return new Map(
    replays.map(({ hash, price, tiers }) => {
      const offers = [...tiers].map(([fee, question]) => [fee, amountOf(question)] as const);
      const quotes: Quotes = {
        outByFeeTier: new Map(offers.filter(([, amountOut]) => amountOut > 0n)),
        sqrtPriceX96: amountOf(price) || null,
      };
      return [hash, quotes];
    }),
  );
}

function replayQuestions(
  chainId: ChainId,
  transaction: SentTransaction,
  pools: Facts["uniswapPools"],
) {
  const swap = defined(swapsIn(transaction)[0]);
  const pool = defined(pools.get(swap.pool));
  const block = transaction.blockNumber - 1;
  const price = { key: keyFor("price", transaction), request: sqrtPriceAt(swap.pool, block) };
  const tiers = new Map<number, Question<string>>();
  const trade = tradeOf(swap);
  if (trade === null) return { price, tiers };

  const tokenIn = trade.zeroForOne ? pool.token0 : pool.token1;
  const tokenOut = trade.zeroForOne ? pool.token1 : pool.token0;
  // The pool's own tier gives the drift within the block, even when it is not a standard one.
  for (const fee of new Set([...SWAPS.feeTiers, pool.fee])) {
    const input = { tokenIn, tokenOut, amountIn: trade.amountIn, fee };
    const request = quoteAt(chainId, input, { block, gas: SWAPS.quoteGas });
    tiers.set(fee, { key: keyFor(`quote-${fee}`, transaction), request });
  }
  return { price, tiers };
}
