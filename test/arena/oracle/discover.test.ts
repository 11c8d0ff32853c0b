import { afterAll, beforeAll, expect, test } from "vitest";
import { deployAerodrome } from "../../../devnet/contracts/aerodrome.ts";
import { createPools, movePrices } from "../../../devnet/contracts/pools.ts";
import { deployTokens } from "../../../devnet/contracts/tokens.ts";
import { admit } from "../../../src/arena/oracle/admit.ts";
import { startPools, token, USDC, WETH } from "./pools.ts";

const [MOVED, ROUTED, LONELY, BUSY] = ["MOVED", "ROUTED", "LONELY", "BUSY"].map((symbol) =>
  token(symbol, 8),
);

let market;
const pools = {};

/** Each plan is `[name, token, protocol, reserve in USD, changes]`. */
async function open(plans) {
  const created = await createPools(
    market.chain,
    plans.map(([, held, protocol, quoteReserve, changes]) => ({
      ...{ token: held, quote: USDC, fee: 500, price: 100, protocol, quoteReserve },
      ...changes,
    })),
  );
  for (const [index, [name]] of plans.entries()) pools[name] = created[index];
}

beforeAll(async () => {
  market = await startPools([]);
  await deployTokens(market.chain, [MOVED, ROUTED, LONELY, BUSY]);
  await deployAerodrome(market.chain);
  const inWeth = { quote: WETH, price: 100 / 3000 };
  await open([
    ["uniswap", MOVED, "uniswap-v3", 4e6],
    ["deeperUniswap", MOVED, "uniswap-v3", 9e6, { fee: 3000 }],
    ["emptying", MOVED, "slipstream", 2e6],
    ["aero", MOVED, "aero", 6e6],
    ["offPrice", MOVED, "pancakeswap-v3", 20e6, { price: 110 }],
    ["thinDirect", ROUTED, "uniswap-v3", 2e6],
    ["uniswapHop", ROUTED, "uniswap-v3", 9e6 / 3000, inWeth],
    ["pancakeHop", ROUTED, "pancakeswap-v3", 5e6 / 3000, inWeth],
    ["only", LONELY, "uniswap-v3", 4e6],
    ["oneSlot", BUSY, "uniswap-v3", 4e6, { observations: 1 }],
    ["other", BUSY, "aero", 4e6],
  ]);
  for (let number = 1; number <= 31; number++) {
    await market.mine(number, "21:59:59");
    if (number === 10) await open([["young", MOVED, "aero", 90e6, { fee: 3000 }]]);
  }
  await market.mine(31, "22:50:00", [movePrices([{ pool: pools.oneSlot, price: 100.1 }])]);
  await market.mine(31, "23:00:00");
});
afterAll(() => market?.chain.stop());

const admitting = (...tokens) =>
  admit(market.reader, {
    universe: tokens.map(({ symbol, address }) => ({ instrumentId: symbol, token: address })),
    minDepthUsd: 10_000,
  });

test("a token alone gets the deepest pools that pass, and not a young or a mispriced one", async () => {
  const { universe, history, rejected } = await admitting(MOVED, ROUTED);
  const [uniswapWeth, pancakeWeth] = market.poolsOf(WETH).map(({ address }) => address);
  expect(rejected).toEqual([]);
  expect(universe.map(({ decimals }) => decimals)).toEqual([8, 8]);
  expect(universe.map(({ paths }) => paths)).toEqual([
    [
      { protocol: "uniswap-v3", pools: [pools.deeperUniswap.address] },
      { protocol: "slipstream", pools: [pools.aero.address] },
    ],
    [
      { protocol: "uniswap-v3", pools: [pools.uniswapHop.address, uniswapWeth] },
      { protocol: "pancakeswap-v3", pools: [pools.pancakeHop.address, pancakeWeth] },
    ],
  ]);
  for (const { price } of history) expect(Number(price) / 1e18).toBeCloseTo(100, 1);

  const named = await admit(market.reader, { universe, minDepthUsd: 10_000 });
  expect(named.universe).toEqual(universe);
});

test("a token with pools on one protocol is told so", async () => {
  expect((await admitting(LONELY)).rejected).toMatchObject([
    { reason: "no-answer", detail: expect.stringContaining("only on uniswap-v3") },
  ]);
});

test("a short ring is reported, and its remedy is given when the pool cannot answer", async () => {
  const { shortRings, rejected } = await admitting(MOVED, BUSY);
  expect(shortRings.map(({ pool }) => pool)).toEqual(
    [pools.deeperUniswap, pools.aero].map(({ address }) => address),
  );
  expect(rejected[0].detail).toContain(`${pools.oneSlot.address} keeps 1 observation.`);
  expect(rejected[0].detail).toContain("increaseObservationCardinalityNext");
});

test("a ring of 3,601 slots is long enough, and one of 3,600 is not", async () => {
  const { address } = pools.aero;
  const slot0 = BigInt(await market.chain.rpc("eth_getStorageAt", [address, "0x0", "latest"]));
  // Growing it for real would take 80 million gas. The cardinality is 16 bits from bit 200.
  for (const slots of [3600n, 3601n]) {
    const word = (slot0 & ~(0xffffn << 200n)) | (slots << 200n);
    const value = `0x${word.toString(16).padStart(64, "0")}`;
    await market.chain.rpc("anvil_setStorageAt", [address, "0x0", value]);
    await market.mine(31, `23:30:0${slots - 3600n}`);
    const { shortRings } = await admitting(MOVED);
    expect(shortRings.some(({ pool }) => pool === address)).toBe(slots === 3600n);
  }
});
