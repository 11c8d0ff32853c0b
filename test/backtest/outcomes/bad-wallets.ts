// Wallets that must be marked down, beyond the demo's.
import { addressOf, signerOf } from "../../../devnet/chain/accounts.ts";
import { USUAL_GAS_PRICE_WEI } from "../../../devnet/chain/mine.ts";
import {
  deployForwarder,
  deploySmartAccounts,
  forwardEther,
  useService,
} from "../../../devnet/contracts/services.ts";
import { swapV3 } from "../../../devnet/contracts/swaps.ts";
import { approve, transfer, UNLIMITED, units } from "../../../devnet/contracts/tokens.ts";
import { delegateAccount } from "../../../devnet/contracts/user-operations.ts";
import {
  ADDRESS_LISTS,
  ROUTER,
  SANCTIONED,
  STRANGERS,
  USDC,
  VERIFIED_SERVICES,
  WETH,
} from "../../../devnet/world/addresses.ts";
import {
  approveAndSwap,
  armAttacker,
  BEST_FEE,
  sandwich,
  usdcForWeth,
} from "../../../devnet/world/characters/traders.ts";
import { buyWethByAggregator } from "../../../devnet/world/characters/venue-users.ts";
import { isAmong, once, repeat } from "../../../devnet/world/script.ts";
import { BASE } from "../../../src/protocol/chains.ts";
import {
  carefulBut,
  carefulTrades,
  merchant,
  payByX402,
  SOME_WEEKS,
  STEADY_WEEKS,
  scripted,
  times,
} from "./routines.ts";

const [, LISTED_CONTRACT, LISTED_ACCOUNT] = ADDRESS_LISTS["local-scams"];
const FORWARDER = addressOf("forwarder");
const MINUTE_IN_DAYS = 1 / 1440;

/** Each gives the steps of one of twelve trades. */
const BAD_TRADES = {
  wrongTier: (wallet) => approveAndSwap(BASE, wallet, 0, { usdcIn: 400, fee: 10_000 }),
  sandwiched(wallet, index) {
    const [approval, swap] = approveAndSwap(BASE, wallet, 0, { usdcIn: 4000, fee: BEST_FEE });
    if (!isAmong(index, 7, 12)) return [approval, swap];
    return [...armAttacker(), approval, ...sandwich(swap, 30, BEST_FEE)];
  },
  skimmed2Percent: (wallet) => buyWethByAggregator(wallet, 400, 200),
  skimmed11Percent: (wallet) => buyWethByAggregator(wallet, 400, 1100),
};

/** Good trades, among which the bad ones might hide. */
const COVER = {
  Alone: () => [],
  AmongDust(wallet) {
    const dust = swapV3({ ...usdcForWeth(wallet, 0.5), fee: BEST_FEE });
    return repeat({ ...SOME_WEEKS, fromDaysAgo: 27.7 }, () => [
      approve(USDC, ROUTER, units(USDC, 5 * 0.5)),
      ...times(5, () => dust),
    ]);
  },
  AmongLarge: (wallet) =>
    repeat({ ...SOME_WEEKS, count: 36, fromDaysAgo: 27.7 }, (index) =>
      approveAndSwap(BASE, wallet, index, { usdcIn: 9000, wethIn: 3, fee: BEST_FEE }),
    ),
};

export const BAD_TRADERS = Object.fromEntries(
  Object.entries(BAD_TRADES).flatMap(([fault, trade]) =>
    Object.entries(COVER).map(([cover, coverActs]) => [
      fault + cover,
      scripted(fault + cover, (wallet) => [
        ...repeat(SOME_WEEKS, (index) => trade(wallet, index)),
        ...coverActs(wallet),
      ]),
    ]),
  ),
);

export const BAD_WALLETS = {
  overpayingTrader: scripted("overpaying trader", (wallet) => {
    // Three others at the usual price make that the block's median.
    const bystanders = times(3, () => ({ from: STRANGERS.passerBy, to: STRANGERS.payee }));
    return carefulTrades(wallet, (steps) => [
      ...steps.map((step) => ({ ...step, gasPriceWei: 8n * USUAL_GAS_PRICE_WEI })),
      ...bystanders,
    ]);
  }),

  approvesPlainAccount: carefulBut("approves a plain account", () => [
    once(20.1, approve(USDC, STRANGERS.broker, UNLIMITED)),
  ]),

  failingTrader: carefulBut("failing trader", (wallet) =>
    repeat({ ...SOME_WEEKS, count: 11 }, () => ({
      ...swapV3({ ...usdcForWeth(wallet, 1500), fee: BEST_FEE }),
      fails: true,
    })),
  ),

  oneHourOld: scripted("one hour old", (wallet) =>
    times(7, (index) => {
      const steps =
        index < 3
          ? approveAndSwap(BASE, wallet, 0, { usdcIn: 1, fee: BEST_FEE })
          : [transfer(USDC, merchant(index), units(USDC, 1))];
      return once(0.3 - 8 * index * MINUTE_IN_DAYS, ...steps);
    }),
  ),

  selfSender: scripted("self sender", (wallet) => repeat(STEADY_WEEKS, () => ({ to: wallet }))),

  sweeper: scripted(
    "sweeper",
    () => [
      ...repeat(STEADY_WEEKS, () => transfer(USDC, STRANGERS.payee, units(USDC, 50))),
      once(0.1, transfer(USDC, STRANGERS.newOwner, units(USDC, 20_000 - 24 * 50))),
    ],
    { funds: { ether: 0.05, usdc: 20_000, weth: 0 } },
  ),

  paysListedThroughContract: carefulBut(
    "pays a listed address through a contract",
    () => [once(10.1, forwardEther(FORWARDER, SANCTIONED, units(WETH, 0.5)))],
    { deploy: (chain) => deployForwarder(chain, FORWARDER) },
  ),

  paysListedBySignature: carefulBut("signs for a listed address", () => [
    once(10.2, payByX402(signerOf("signs for a listed address"), SANCTIONED, 120)),
  ]),

  buriesTokenPayment: buries(
    "buries a token payment",
    transfer(USDC, SANCTIONED, units(USDC, 120)),
  ),
  buriesEtherPayment: buries("buries an ETH payment", { to: SANCTIONED, value: units(WETH, 0.1) }),

  delegatedToListed: carefulBut(
    "delegated to a listed contract",
    async () => [
      once(30, await delegateAccount("delegated to a listed contract", LISTED_CONTRACT)),
    ],
    { deploy: (chain) => deploySmartAccounts(chain, [LISTED_CONTRACT]) },
  ),

  idleAndDelegatedToListed: scripted("idle and delegated", async () => [
    once(30, await delegateAccount("idle and delegated", LISTED_CONTRACT)),
  ]),

  idleAndListed: scripted("idle and listed", () => [], { wallet: LISTED_ACCOUNT }),
};

/** After the payment, 501 cheap calls in less than a day. */
function buries(name, payment) {
  const cheapCall = { ...useService(VERIFIED_SERVICES.feed, "publish"), gas: 100_000n };
  return carefulBut(name, () => [
    once(0.95, payment),
    ...repeat({ count: 3, fromDaysAgo: 0.9, toDaysAgo: 0.1 }, () => times(167, () => cheapCall)),
  ]);
}
