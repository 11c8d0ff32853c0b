import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { addressOf } from "../../devnet/chain/accounts.ts";
import { createBasicPools } from "../../devnet/contracts/aerodrome.ts";
import { swapByAggregator } from "../../devnet/contracts/aggregator.ts";
import { compiled } from "../../devnet/contracts/compile.ts";
import { callTo, placeContracts, setUp } from "../../devnet/contracts/place.ts";
import { createPools } from "../../devnet/contracts/pools.ts";
import { deployUniswapV2, swapV2, swapV3 } from "../../devnet/contracts/swaps.ts";
import { units } from "../../devnet/contracts/tokens.ts";
import { createV4Pools, ETH } from "../../devnet/contracts/uniswap-v4.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { quoteSale } from "../../src/venues/quote-sale.ts";
import { quoteTrade } from "../../src/venues/quote-trade.ts";
import { resolvePools } from "../../src/venues/resolve-pools.ts";
import {
  equipTrader,
  execute,
  newestState,
  openStore,
  order,
  startVenues,
  tokenNamed,
  USDC,
  WETH,
} from "./market.ts";

const hostile = (name) => compiled(name, join(import.meta.dirname, "solidity"));
const TRICKS = ["RefusesSales", "BurnsGas", "ForgesResult", "TradesWhenSold"];
const tokens = Object.fromEntries(TRICKS.map((trick) => [trick, tokenNamed(trick)]));
const FAKE_POOLS = ["GasBurner", "ReplyFlooder", "Impostor"];

let chain;
let forgersPool;

beforeAll(async () => {
  chain = await startVenues([]);
  await placeContracts(chain, [
    ...Object.values(tokens).map(({ address }) => ({ address, artifact: hostile("TrickToken") })),
    ...FAKE_POOLS.map((name) => ({
      address: addressOf(name),
      artifact: hostile(name),
      args: name === "Impostor" ? [WETH.address, USDC.address] : [],
    })),
  ]);
  const market = (token, quote = USDC) => ({ token, quote, price: 1, quoteReserve: 1e6 });
  const { ForgesResult, ...inV2 } = tokens;
  const pairs = await deployUniswapV2(
    chain,
    Object.values(inV2).map((token) => market(token)),
  );
  // Unlike Uniswap's, this pool passes a token's revert on unchanged.
  [forgersPool] = await createBasicPools(chain, [
    { ...market(ForgesResult), protocol: "aerodrome", fee: 3000 },
  ]);

  // The token that burns gas has as many reference pools as a pair can, against both hubs.
  const crowded = [USDC, WETH].map((quote) => market(tokens.BurnsGas, quote));
  const ether = { token: WETH, quote: USDC, price: 2000, quoteReserve: 1e7 };
  await createPools(
    chain,
    [ether, ...crowded].flatMap((plan) =>
      [100, 500, 3000, 10_000].map((fee) => ({ ...plan, protocol: "uniswap-v3", fee })),
    ),
  );
  await createV4Pools(
    chain,
    [{ ...ether, token: ETH }, ...crowded].flatMap((plan) => [
      { ...plan, fee: 500, tickSpacing: 10 },
      { ...plan, fee: 3000, tickSpacing: 60 },
    ]),
  );
  await equipTrader(chain, [WETH, USDC, ...Object.values(tokens)]);
  await setUp(
    chain,
    [...pairs, forgersPool].map(({ token, address }) =>
      callTo(token.address, hostile("TrickToken"), "misbehave", [
        TRICKS.indexOf(token.symbol) + 1,
        address,
      ]),
    ),
  );
});
afterAll(() => chain?.stop());

const fakeSwap = (pool) => ({ style: "v3", pool, zeroForOne: true, amountIn: "1", amountOut: "1" });

async function sell(token) {
  const holding = { token: token.address, amount: units(token, 1000), swaps: [] };
  return quoteSale(openStore(chain), BASE, await newestState(chain), holding);
}

test("contracts that only log swaps are not believed, and change no quote", async () => {
  const swap = order(WETH, 1, USDC);
  const { trade } = await execute(chain, swap, swapV3({ ...swap, fee: 3000 }));
  const honest = await quoteTrade(openStore(chain), BASE, trade);

  const fakes = [...FAKE_POOLS, "no code"].map((name) => fakeSwap(addressOf(name)));
  const swaps = [...fakes, ...trade.swaps];
  expect(await quoteTrade(openStore(chain), BASE, { ...trade, swaps })).toEqual({
    best: honest.best,
    taken: null,
    pools: [null, null, null, null, honest.pools[0]],
  });
  expect(honest.pools[0]).toMatchObject({ venue: "uniswap-v3", fee: 3000 });
});

test("a real pool is not believed under another venue's event", async () => {
  const query = { swaps: [fakeSwap(forgersPool.address)], tokens: [] };
  expect(await resolvePools(openStore(chain), BASE, await newestState(chain), query)).toEqual([
    null,
  ]);
});

test("a thousand pools that burn gas cost one bounded call", async () => {
  const addresses = Array.from(
    { length: 1000 },
    (_, index) => `0x${`${1e6 + index}`.padEnd(40, "f")}`,
  );
  const code = await chain.rpc("eth_getCode", [addressOf("GasBurner"), "latest"]);
  for (const address of addresses.slice(0, 20)) await chain.rpc("anvil_setCode", [address, code]);
  await setUp(chain, []);

  const store = openStore(chain);
  const query = { swaps: addresses.map(fakeSwap), tokens: [] };
  const pools = await resolvePools(store, BASE, await newestState(chain), query);
  expect(pools).toEqual(addresses.map(() => null));
  expect(store.calls).toHaveLength(1);
  expect(Number(store.calls[0].params[0].gas)).toBeLessThan(50_000_000);
});

test("a token that burns gas in every pool has no quote, and is no outage", async () => {
  const { anchor } = await newestState(chain);
  const other = tokens.RefusesSales;
  for (const [tokenIn, tokenOut] of [
    [tokens.BurnsGas, other],
    [USDC, tokens.BurnsGas],
  ]) {
    const store = openStore(chain);
    const ends = { tokenIn: tokenIn.address, tokenOut: tokenOut.address };
    const trade = { ...anchor, ...ends, amountIn: units(tokenIn, 10), swaps: [] };
    expect((await quoteTrade(store, BASE, trade)).best).toBeNull();
    const gas = store.calls.map(({ params }) => Number(params[0].gas));
    expect(Math.max(...gas)).toBeLessThan(50_000_000);
  }
  expect(await sell(tokens.BurnsGas)).toEqual({ status: "unsellable" });
});

test("a token that can be bought and not sold is worth nothing", async () => {
  const swap = order(USDC, 100, tokens.RefusesSales);
  const { trade, received } = await execute(chain, swap, swapV2(swap));
  expect((await quoteTrade(openStore(chain), BASE, trade)).best.amountOut).toBe(received);
  expect(await sell(tokens.RefusesSales)).toEqual({ status: "unsellable" });
});

test("a token that forges the probe's answer gets no more than its pool pays", async () => {
  const sale = await sell(tokens.ForgesResult);
  const swap = order(tokens.ForgesResult, 1000, USDC);
  const call = swapByAggregator({ ...swap, legs: [{ pool: forgersPool }] });
  expect(sale.microUsd).toBe((await execute(chain, swap, call)).received);
});

test("a token that trades in its pair when sold has its tax measured all the same", async () => {
  const swap = order(tokens.TradesWhenSold, 200, USDC);
  const { trade, received } = await execute(chain, swap, swapV2({ ...swap, isTaxed: true }));
  expect(received).toBeLessThan(units(USDC, 190));
  expect((await quoteTrade(openStore(chain), BASE, trade)).taken.amountOut).toBe(received);
});
