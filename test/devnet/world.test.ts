import { parseAbi } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connectChain, readHead } from "../../devnet/chain/client.ts";
import { send } from "../../devnet/chain/mine.ts";
import { callTo } from "../../devnet/contracts/place.ts";
import { ROUTER, STRANGERS } from "../../devnet/world/addresses.ts";
import { calendarAt } from "../../devnet/world/calendar.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { INSTRUMENTS } from "../../devnet/world/instruments.ts";
import { MARKET_KEEPER } from "../../devnet/world/market.ts";
import { poolPrice } from "../../devnet/world/prices.ts";
import { forkWorld, sharedWorld } from "../support/world.ts";

let world;
beforeAll(async () => {
  world = await sharedWorld();
});

test("every character's nonce is what its script sent, and its authorizations and CREATEs", async () => {
  // A Safe and a SimpleAccount are placed at their addresses, so their nonces start at 0.
  const usedByOthers = new Map([
    [CHARACTERS.delegated, 2],
    [CHARACTERS.delegatedOperator, 1],
  ]);
  for (const name of ["base", "ethereum"]) {
    const chain = connectChain(world[name]);
    for (const character of Object.values(CHARACTERS)) {
      if (character === CHARACTERS.contractWallet) continue;
      const acts = await (name === "base" ? character.onBase() : character.onEthereum());
      const own = acts.flatMap(({ steps }) => steps).filter((step) => step.from === undefined);
      const others = name === "base" ? (usedByOthers.get(character) ?? 0) : 0;
      const nonce = await chain.rpc("eth_getTransactionCount", [character.wallet, "finalized"]);
      expect([character.name, Number(nonce)]).toEqual([character.name, own.length + others]);
    }
  }
});

test("both chains end at the present", async () => {
  for (const chain of [world.base, world.ethereum]) {
    expect((await readHead(connectChain(chain))).seconds).toBe(world.presentSeconds);
  }
});

test("Uniswap's pools land at their Base addresses", () => {
  const pools = Object.fromEntries(
    world.universe.map(({ instrumentId, paths }) => [instrumentId, paths[0].pools[0]]),
  );
  expect(pools).toMatchObject({
    WETH: "0xd0b53d9277642d899df5c87a3966a349a798f224",
    cbBTC: "0xfbb6eed8e7aa03b138556eedaf5d271a5e1e43ef",
    AERO: "0x3d5d143381916280ff91407febeb52f2b60f33cf",
  });
});

test("the day's swaps leave each pool on the seeded path", async () => {
  const chain = connectChain(world.base);
  const moves = world.sent.base[MARKET_KEEPER];
  const { blockNumber, seconds } = moves.at(-1);
  const day = calendarAt(world.presentSeconds).dayAt(seconds);

  for (const pool of world.pools) {
    const slot0 = callTo(pool.address, { abi: parseAbi(["function slot0()"]) }, "slot0");
    const words = await chain.rpc("eth_call", [slot0, BigInt(blockNumber)]);
    const ratio = (Number(words.slice(0, 66)) / 2 ** 96) ** 2;
    const raw = pool.token.address < pool.quote.address ? ratio : 1 / ratio;
    const price = raw * 10 ** (pool.token.decimals - pool.quote.decimals);
    const instrument = INSTRUMENTS.find(({ address }) => address === pool.token.address);
    expect(price / poolPrice(instrument, pool.protocol, day)).toBeCloseTo(1, 9);
  }
});

test.each([
  ["2027-01-04T00:00:00Z", "2027-01-03"],
  ["2027-01-04T21:59:59Z", "2027-01-03"],
  ["2027-01-04T22:00:00Z", "2027-01-04"],
])("at %s the last close is that of %s", (present, date) => {
  expect(calendarAt(Date.parse(present) / 1000).dateOf(0)).toBe(date);
});

describe("a forked world", () => {
  let fork;
  beforeAll(async () => {
    fork = await forkWorld();
  });
  afterAll(() => fork.stop());

  const getJson = async (url) => (await fetch(url)).json();
  const txlist = (query) =>
    getJson(`${fork.standIns.explorer}?module=account&action=txlist&${query}`);

  test("takes transactions that the shared one never sees", async () => {
    const before = await readHead(connectChain(world.base));
    await send(fork.base, { from: CHARACTERS.quiet.wallet, to: STRANGERS.payee, value: 1n });
    expect((await readHead(fork.base)).number).toBe(before.number + 1);
    expect(await readHead(connectChain(world.base))).toEqual(before);
  });

  test("has an explorer that pages through a wallet's transactions", async () => {
    const { wallet } = CHARACTERS.mainnetKeeper;
    const newestFirst = world.sent.ethereum[wallet].map(({ hash }) => hash).reverse();
    const { result } = await txlist(`address=${wallet}&sort=desc&page=2&offset=4`);
    expect(result.map(({ hash }) => hash)).toEqual(newestFirst.slice(4, 8));
    expect(await txlist(`address=${STRANGERS.broker}`)).toMatchObject({ status: "0", result: [] });
    expect((await txlist(`address=${wallet}&page=2&offset=6000`)).result).toContain("too large");
  });

  test("switches one service down and leaves the others up", async () => {
    const contract = `${fork.standIns.sourcify}/v2/contract/8453/${ROUTER}`;
    expect(await getJson(contract)).toMatchObject({ match: "exact_match" });
    fork.down.add("sourcify");
    expect((await fetch(contract)).status).toBe(503);
    expect(await getJson(fork.standIns.lists["local-scams"])).toContain(
      CHARACTERS.phished.plan.spender,
    );
  });
});
