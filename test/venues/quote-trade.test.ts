import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { forkAnvil } from "../../devnet/chain/anvil.ts";
import { mineBlock, sentBy } from "../../devnet/chain/mine.ts";
import { createBasicPools } from "../../devnet/contracts/aerodrome.ts";
import { swapByAggregator } from "../../devnet/contracts/aggregator.ts";
import { readContract } from "../../devnet/contracts/place.ts";
import { createPools } from "../../devnet/contracts/pools.ts";
import { deployTaxedToken, deployUniswapV2, swapV2, swapV3 } from "../../devnet/contracts/swaps.ts";
import { units } from "../../devnet/contracts/tokens.ts";
import {
  createV4Pools,
  ETH,
  FEE_TAKING_HOOK,
  V4_QUOTER,
  v4KeyOf,
  v4Periphery,
} from "../../devnet/contracts/uniswap-v4.ts";
import { swapV3ByUniversalRouter, swapV4 } from "../../devnet/contracts/universal-router.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { FactStore } from "../../src/rpc/fact-store.ts";
import { openMirror } from "../../src/venues/mirror.ts";
import { quoteTrade } from "../../src/venues/quote-trade.ts";
import { describeRoute } from "../../src/venues/route-text.ts";
import {
  bpsUnder,
  equipTrader,
  execute,
  openStore,
  order,
  quickRuntime,
  SKIM_BPS,
  startVenues,
  TRADER,
  tokenNamed,
  tradeIn,
  USDC,
  WETH,
} from "./market.ts";

const [ALPHA, BETA, HOOKED, RARE, COSTLY, TAXED, DOLLAR, FAR] = [
  ...["ALPHA", "BETA", "HOOKED", "RARE", "COSTLY", "TAXED", "DOLLAR"].map((one) => tokenNamed(one)),
  tokenNamed("FAR", 8),
];
const ether = { token: WETH, quote: USDC, price: 2000 };
const hooked = { quote: USDC, price: 2, quoteReserve: 1e7, hooks: FEE_TAKING_HOOK };
const v4 = {
  native: { ...ether, token: ETH, fee: 500, tickSpacing: 10, quoteReserve: 2e7 },
  hooked: { ...hooked, token: HOOKED, fee: 3000, tickSpacing: 60 },
  unregistered: { ...hooked, token: RARE, fee: 7000, tickSpacing: 35, isUnregistered: true },
};

let chain;
const pools = {};

beforeAll(async () => {
  const tokens = [ALPHA, BETA, HOOKED, RARE, COSTLY, DOLLAR, FAR];
  chain = await startVenues(tokens);
  await deployTaxedToken(chain, TAXED, 100);
  const add = async (create, plans) => {
    const made = await create(chain, Object.values(plans));
    for (const [index, name] of Object.keys(plans).entries()) pools[name] = made[index];
  };
  const inUsdc = (token, price, quoteReserve) => ({ token, quote: USDC, price, quoteReserve });
  const inWeth = (token, price) => ({ token, quote: WETH, price, quoteReserve: 5000 });
  await add(deployUniswapV2, { v2: { ...ether, quoteReserve: 4e6 }, taxed: inUsdc(TAXED, 1, 1e7) });
  await add(createPools, {
    v3: { ...ether, protocol: "uniswap-v3", fee: 500, quoteReserve: 1e8 },
    onePercent: { ...ether, protocol: "uniswap-v3", fee: 10_000, quoteReserve: 2e8 },
    pancake: { ...ether, protocol: "pancakeswap-v3", fee: 2500, quoteReserve: 3e7 },
    slipstream: { ...ether, protocol: "slipstream", fee: 3000, quoteReserve: 2e7 },
    aero: { ...ether, protocol: "aero", fee: 500, quoteReserve: 1e7 },
    costly: { ...inUsdc(COSTLY, 5, 1e7), protocol: "slipstream", fee: 30_000 },
    alphaThin: { ...inUsdc(ALPHA, 2, 1e4), protocol: "uniswap-v3", fee: 3000 },
    alpha: { ...inWeth(ALPHA, 0.001), protocol: "aero", fee: 500 },
    beta: { ...inWeth(BETA, 0.002), protocol: "pancakeswap-v3", fee: 500 },
    far: { token: FAR, quote: BETA, price: 10, quoteReserve: 1e6, protocol: "aero", fee: 500 },
  });
  const stable = { ...inUsdc(DOLLAR, 1, 1e6), fee: 500, isStable: true };
  await add(createBasicPools, {
    volatile: { ...ether, protocol: "aerodrome", fee: 3000, quoteReserve: 3e6 },
    aeroVolatile: { ...ether, protocol: "aero-basic", fee: 3000, quoteReserve: 2e6 },
    stable: { ...stable, protocol: "aerodrome" },
    aeroStable: { ...stable, protocol: "aero-basic" },
  });
  await createV4Pools(chain, Object.values(v4));
  await equipTrader(chain, [WETH, USDC, TAXED, ...tokens]);
});
afterAll(() => chain?.stop());

const through =
  (...names) =>
  (swap) =>
    swapByAggregator({ ...swap, legs: names.map((name) => ({ pool: pools[name] })) });
const inV4 = (pool) => (swap) => swapV4({ ...swap, pool });
const inV3 = (fee) => (swap) => swapV3({ ...swap, fee });
const taxedInV2 = (swap) => swapV2({ ...swap, isTaxed: true });

/** Also holds every quote to its bounds on calls and gas. */
async function replay(swap, build) {
  const { trade, received } = await execute(chain, swap, build(swap));
  const store = openStore(chain);
  const quote = await quoteTrade(store, BASE, trade);
  expect(store.calls.length).toBeLessThanOrEqual(8);
  for (const { params } of store.calls) {
    expect(Number(params[0].gas)).toBeLessThan(50_000_000);
    expect(params).toHaveLength(2);
  }
  return { ...quote, trade, received, store };
}

describe("the route taken is quoted at what it really paid, both ways", () => {
  test.each([
    ["Uniswap V2", WETH, USDC, swapV2],
    ["Uniswap V3 0.05%", WETH, USDC, inV3(500)],
    ["Uniswap V3 0.05%", ETH, USDC, (swap) => swapV3ByUniversalRouter({ ...swap, fee: 500 })],
    ["Uniswap V4 0.05%", ETH, USDC, inV4(v4.native)],
    ["Uniswap V4 0.3% with a hook", HOOKED, USDC, inV4(v4.hooked)],
    ["Uniswap V4 0.7% with a hook", RARE, USDC, inV4(v4.unregistered)],
    ["PancakeSwap V3 0.25%", WETH, USDC, through("pancake")],
    ["Slipstream CL200", WETH, USDC, through("slipstream")],
    ["Aero CL100", WETH, USDC, through("aero")],
    ["Aerodrome volatile", WETH, USDC, through("volatile")],
    ["Aerodrome stable", DOLLAR, USDC, through("stable")],
    ["Aero volatile", WETH, USDC, through("aeroVolatile")],
    ["Aero stable", DOLLAR, USDC, through("aeroStable")],
    ["Uniswap V2", TAXED, USDC, taxedInV2],
  ])("%s, case %#", async (name, token, quote, build) => {
    for (const swap of [order(token, 1.234567, quote), order(quote, 2468.13579, token)]) {
      const { taken, best, received } = await replay(swap, build);
      expect(describeRoute(taken.hops)).toBe(name);
      expect(taken.amountOut).toBe(received);
      expect(best.amountOut).toBeGreaterThanOrEqual(received);
    }
  });

  test("over a split and three venues in a row", async () => {
    const legs = [
      { pool: pools.v3, shareBps: 7000 },
      { pool: pools.volatile },
      { pool: pools.beta, tokenIn: WETH },
      { pool: pools.far, tokenIn: BETA },
    ];
    const { taken, best, received } = await replay(order(USDC, 1000, FAR), (swap) =>
      swapByAggregator({ ...swap, legs }),
    );
    expect(describeRoute(taken.hops)).toBe(
      "Uniswap V3 0.05% + Aerodrome volatile → PancakeSwap V3 0.05% → Aero CL100",
    );
    expect(taken.amountOut).toBe(received);
    expect(best).toEqual(taken);
    expect(Math.abs(bpsUnder(taken.midOut, units(FAR, 25)))).toBeLessThan(10);
  });

  test("and agrees with Uniswap's own V4 quoter, where the event leaves out the hook's cut", async () => {
    const swap = order(USDC, 500, HOOKED);
    const terms = [v4KeyOf(v4.hooked), USDC.address < HOOKED.address, swap.amountIn, "0x"];
    const quoter = v4Periphery("V4Quoter");
    const [official] = await readContract(chain, V4_QUOTER, quoter, "quoteExactInputSingle", [
      terms,
    ]);
    const { taken, trade } = await replay(swap, inV4(v4.hooked));
    expect(taken.amountOut).toBe(official);
    expect(bpsUnder(official, BigInt(trade.swaps[0].amountOut))).toBeCloseTo(123, 1);
  });
});

describe("the best quote", () => {
  test("finds the 0.05% pool beside the deeper 1% one", async () => {
    const { best, received } = await replay(order(WETH, 5, USDC), inV3(10_000));
    expect(describeRoute(best.hops)).toBe("Uniswap V3 0.05%");
    expect(bpsUnder(received, best.amountOut)).toBeCloseTo(95, -0.5);
  });

  test("goes through WETH, and is what that route really pays", async () => {
    const swap = order(USDC, 1000, ALPHA);
    const snapshot = await chain.rpc("evm_snapshot");
    const { best } = await replay(swap, inV3(3000));
    expect(describeRoute(best.hops)).toBe("Uniswap V3 0.05% → Aero CL100");

    await chain.rpc("evm_revert", [snapshot]);
    const legs = [{ pool: pools.v3 }, { pool: pools.alpha, tokenIn: WETH }];
    const { received } = await execute(chain, swap, swapByAggregator({ ...swap, legs }));
    expect(best.amountOut).toBe(received);
  });

  test("shows what a router skims, which no pool's event does", async () => {
    const { taken, received } = await replay(order(WETH, 1, USDC), (swap) =>
      swapByAggregator({ ...swap, legs: [{ pool: pools.v3 }], skimBps: SKIM_BPS }),
    );
    expect(bpsUnder(received, taken.amountOut)).toBeCloseTo(SKIM_BPS, 1);
  });

  test("is at the state before the block, whatever ran earlier in it", async () => {
    const swap = order(USDC, 1000, COSTLY);
    const calls = [order(USDC, 100_000, COSTLY), swap].map(through("costly"));
    const { receipts } = await mineBlock(chain, sentBy(TRADER, calls));
    const trade = tradeIn(receipts[1], swap);
    const { best } = await quoteTrade(openStore(chain), BASE, trade);
    // $97,000 reaches a pool of $10M, which moves its price by twice that share.
    expect(bpsUnder(BigInt(trade.swaps[0].amountOut), best.amountOut)).toBeCloseTo(191, -0.5);
  });

  test("needs no swap event, as for a filled order", async () => {
    const { trade, best } = await replay(order(WETH, 1, USDC), inV3(10_000));
    const quote = await quoteTrade(openStore(chain), BASE, { ...trade, swaps: [] });
    expect(quote).toEqual({ best, taken: null, pools: [] });
  });

  test("is missing for a V4 pool whose key is nowhere to be found", async () => {
    const { trade } = await replay(order(USDC, 100, RARE), inV4(v4.unregistered));
    const quote = await quoteTrade(openStore(chain), BASE, { ...trade, calldata: undefined });
    expect(quote).toEqual({ best: null, taken: null, pools: [null] });
  });

  test("takes a hooked pool's key from the PositionManager", async () => {
    const { trade, best } = await replay(order(USDC, 100, HOOKED), inV4(v4.hooked));
    const quote = await quoteTrade(openStore(chain), BASE, { ...trade, calldata: undefined });
    expect(quote.best).toEqual(best);
  });
});

describe("fees and taxes are told apart from price impact", () => {
  test.each([
    ["a 1% tax on buying", order(USDC, 1000, TAXED), taxedInV2, 129.7],
    ["a 1% tax on selling", order(TAXED, 1000, USDC), taxedInV2, 129.7],
    ["a 3% pool", order(USDC, 1000, COSTLY), through("costly"), 300],
    ["a hook's cut", order(USDC, 1000, HOOKED), inV4(v4.hooked), 152.6],
  ])("%s", async (_, swap, build, feeBps) => {
    const { best, received } = await replay(swap, build);
    expect(best.amountOut).toBe(received);
    expect(Math.abs(bpsUnder(best.midOutAfterFees, best.midOut) - feeBps)).toBeLessThan(2.5);
    expect(bpsUnder(received, best.midOutAfterFees)).toBeLessThan(2.5);
  });

  test("a stable pool's mid price follows its curve", async () => {
    await replay(order(USDC, 600_000, DOLLAR), through("stable"));
    const { taken } = await replay(order(DOLLAR, 100, USDC), through("stable"));
    expect(taken.midOut).toBeGreaterThan(units(USDC, 120));
    expect(Math.abs(bpsUnder(taken.midOutAfterFees, taken.midOut) - 5)).toBeLessThan(1.5);
  });

  test("a trade of a quarter of the pool loses a fifth to impact", async () => {
    const { best, received } = await replay(order(USDC, 2_500_000, RARE), inV4(v4.unregistered));
    expect(best.amountOut).toBe(received);
    // 2.4825M is left after the 0.7% fee, and 2.4825 / 12.4825 is 19.89%.
    expect(bpsUnder(received, best.midOutAfterFees)).toBeCloseTo(1989, -1);
  });
});

describe("reads", () => {
  test("are never paid for twice", async () => {
    const { trade, best, store } = await replay(order(USDC, 50, ALPHA), inV3(3000));
    const resumed = openStore(chain, { saved: store.serialize() });
    expect((await quoteTrade(resumed, BASE, trade)).best).toEqual(best);
    expect(resumed.calls).toEqual([]);
  });

  test("give the same quote or fail on a node that quietly lowers a call's gas", async () => {
    const { trade, best } = await replay(order(USDC, 50, ALPHA), inV3(3000));
    const cappedAt = (cap) =>
      openStore(chain, {
        rewrite(call, forward) {
          const message = call.params?.[0];
          if (Number(message?.gas) > cap) message.gas = `0x${cap.toString(16)}`;
          return forward(call);
        },
      });
    expect((await quoteTrade(cappedAt(10_000_000), BASE, trade)).best).toEqual(best);
    await expect(quoteTrade(cappedAt(3_000_000), BASE, trade)).rejects.toThrow(UnavailableError);
  });
});

describe("a mirror", () => {
  const quoteOn = (fork, trade) => {
    const mirror = openMirror(quickRuntime(), BASE, fork.url);
    return quoteTrade(new FactStore(mirror, undefined, () => {}), BASE, trade);
  };

  test("gives the same quotes at and before its fork block, and refuses later ones", async () => {
    const earlier = await replay(order(USDC, 700, TAXED), taxedInV2);
    const last = await replay(order(ETH, 2, USDC), inV4(v4.native));
    const fork = await forkAnvil(chain);
    try {
      for (const { trade, best, taken, pools } of [earlier, last]) {
        expect(await quoteOn(fork, trade)).toEqual({ best, taken, pools });
      }
      const { trade } = await replay(order(WETH, 1, USDC), inV3(500));
      const block = trade.blockNumber;
      await expect(quoteOn(fork, trade)).rejects.toThrow(`The mirror has no block ${block}.`);
      await mineBlock(fork);
      await expect(quoteOn(fork, trade)).rejects.toThrow(
        `differs from the chain at block ${block}.`,
      );
    } finally {
      await fork.stop();
    }
    await expect(quoteOn(fork, last.trade)).rejects.toThrow(/^The mirror failed: .*not be reached/);
  });
});
