// Wallets that must not be marked down, beyond the demo's.
import { addressOf, signerOf } from "../../../devnet/chain/accounts.ts";
import { aggregatorAddress } from "../../../devnet/contracts/aggregator.ts";
import { deploySafes, executeSafe, safeOf, safeSigner } from "../../../devnet/contracts/safes.ts";
import {
  deployFalseLogger,
  deploySmartAccounts,
  executeAs,
  useService,
} from "../../../devnet/contracts/services.ts";
import {
  deployTaxedToken,
  deployUniswapV2,
  swapV2,
  swapV3,
  UNISWAP_V2_ROUTER,
} from "../../../devnet/contracts/swaps.ts";
import {
  approve,
  deployTokens,
  mint,
  transfer,
  UNLIMITED,
  units,
} from "../../../devnet/contracts/tokens.ts";
import { createV4Pools } from "../../../devnet/contracts/uniswap-v4.ts";
import { swapV3ByUniversalRouter, swapV4 } from "../../../devnet/contracts/universal-router.ts";
import {
  deploySimpleAccounts,
  PAYMASTER,
  simpleAccount,
  TOKEN_PAYMASTER,
  TOKEN_PAYMASTER_FEE,
} from "../../../devnet/contracts/user-operations.ts";
import {
  ROUTER,
  SANCTIONED,
  STRANGERS,
  USDC,
  VERIFIED_SERVICES,
  WETH,
} from "../../../devnet/world/addresses.ts";
import { approveAndSwap, BEST_FEE, usdcForWeth } from "../../../devnet/world/characters/traders.ts";
import {
  allowUniversalRouter,
  buyWethByAggregator,
} from "../../../devnet/world/characters/venue-users.ts";
import { AERO, INSTRUMENTS, madeUpToken } from "../../../devnet/world/instruments.ts";
import { once, operate, repeat } from "../../../devnet/world/script.ts";
import { BASE } from "../../../src/protocol/chains.ts";
import { PERMIT2 } from "../../../src/rpc/address-book.ts";
import {
  carefulBut,
  merchant,
  payByX402,
  SOME_WEEKS,
  STEADY_WEEKS,
  scripted,
  times,
} from "./routines.ts";

const { vault, lender, bridge, marketplace, feed } = VERIFIED_SERVICES;

const TRADING_SAFE = safeOf("trading safe", "1.5.0");
const PAYING_SAFE = safeOf("paying safe", "1.4.1");
const BATCHER = simpleAccount("batcher", "0.8");
const FALSE_LOGGER = addressOf("false logger");
const KEEPERS_CLIENT = addressOf("keeper's client");

const ONE_DOLLAR_POOL = { quote: USDC, price: 1, quoteReserve: 1_000_000 };
const TAXED = madeUpToken("TAXED");
const DEAR_POOL = { ...ONE_DOLLAR_POOL, token: madeUpToken("DEAR"), fee: 30_000, tickSpacing: 600 };

/** 200 actions a day for 16 days, in four blocks a day. */
const BUSY = { count: 64, fromDaysAgo: 16, toDaysAgo: 0 };
const ACTIONS_PER_BUSY_BLOCK = 50;

export const GOOD_WALLETS = {
  control: carefulBut("control", () => []),

  tradingSafe: scripted(
    "trading safe",
    (wallet) =>
      repeat(STEADY_WEEKS, (index) =>
        executeSafe(TRADING_SAFE, approveAndSwap(BASE, wallet, index), { relayedNonce: index }),
      ),
    { deploy: (chain) => deploySafes(chain, [TRADING_SAFE]) },
  ),

  payingSafe: scripted(
    "paying safe",
    () => repeat(STEADY_WEEKS, (index) => payByX402(safeSigner(PAYING_SAFE), merchant(index), 25)),
    { deploy: (chain) => deploySafes(chain, [PAYING_SAFE]) },
  ),

  busyPayer: scripted("busy payer", () => {
    const payer = signerOf("busy payer");
    const usdcEach = 600 / (BUSY.count * ACTIONS_PER_BUSY_BLOCK);
    return repeat(BUSY, (block) =>
      times(ACTIONS_PER_BUSY_BLOCK, (index) =>
        payByX402(payer, merchant(`${block} ${index}`), usdcEach),
      ),
    );
  }),

  busyTrader: scripted("busy trader", (wallet) => {
    const small = { usdcIn: 60, wethIn: 0.02, fee: BEST_FEE };
    const rounds = times(ACTIONS_PER_BUSY_BLOCK / 2, (round) =>
      approveAndSwap(BASE, wallet, round, small).map((call) => ({ ...call, gas: 500_000n })),
    );
    return repeat(BUSY, () => rounds.flat());
  }),

  nineTokens: scripted("nine tokens", (recipient) => {
    const grants = [USDC, ...INSTRUMENTS].flatMap((token) => [
      ...allowUniversalRouter(token),
      approve(token, ROUTER, UNLIMITED),
      approve(token, aggregatorAddress(), UNLIMITED),
    ]);
    const purchases = INSTRUMENTS.map((token) => {
      const { quote } = token;
      const [amount, fee] = quote.address === USDC.address ? [600, BEST_FEE] : [0.2, 3000];
      return { tokenIn: quote, tokenOut: token, amountIn: units(quote, amount), recipient, fee };
    });
    const trades = purchases.flatMap((swap) => [
      swapV3ByUniversalRouter(swap),
      swapV3(swap),
      buyWethByAggregator(recipient, 300, 0).at(-1),
    ]);
    return [once(28.5, ...grants), ...repeat(STEADY_WEEKS, (index) => trades[index])];
  }),

  tradesTaxedToken: scripted(
    "trades a taxed token",
    (wallet) =>
      buyAndSell(wallet, TAXED, UNISWAP_V2_ROUTER, (swap) => swapV2({ ...swap, isTaxed: true })),
    {
      async deploy(chain) {
        await deployTaxedToken(chain, TAXED, 100);
        await deployUniswapV2(chain, [{ ...ONE_DOLLAR_POOL, token: TAXED }]);
      },
    },
  ),

  tradesInOnlyPool: scripted(
    "trades in a token's only pool",
    (wallet) => [
      once(29, ...[USDC, DEAR_POOL.token].flatMap(allowUniversalRouter)),
      ...buyAndSell(wallet, DEAR_POOL.token, PERMIT2, (swap) =>
        swapV4({ ...swap, pool: DEAR_POOL }),
      ),
    ],
    {
      async deploy(chain) {
        await deployTokens(chain, [DEAR_POOL.token]);
        await createV4Pools(chain, [DEAR_POOL]);
      },
    },
  ),

  revoker: carefulBut("revoker", () =>
    [vault, lender, bridge, marketplace].flatMap((spender, index) => [
      once(91.5, approve(USDC, spender, UNLIMITED)),
      once(0.5 - index / 100, approve(USDC, spender, 0n)),
    ]),
  ),

  steadyPayerThatRevokes: scripted("steady payer that revokes", () => [
    ...repeat({ count: 20, fromDaysAgo: 40, toDaysAgo: 9 }, () =>
      transfer(USDC, STRANGERS.payee, units(USDC, 50)),
    ),
    ...[WETH, USDC, AERO, USDC].flatMap((token, index) => {
      const spender = [vault, lender, bridge, feed][index];
      return [
        once(60, approve(token, spender, UNLIMITED)),
        once(0.5 - index / 1000, approve(token, spender, 0n)),
      ];
    }),
  ]),

  triesLender: carefulBut("tries a lender", () => [
    once(0.9, approve(USDC, lender, units(USDC, 2000))),
    ...["supply", "enterMarket", "borrow", "repay", "withdraw", "claim"].map((action, index) =>
      once(0.89 - index / 20, useService(lender, action)),
    ),
  ]),

  batcher: scripted(
    "batcher",
    (wallet) =>
      operate(BATCHER, { ...SOME_WEEKS, count: 30 }, (index) => {
        if (index % 10 === 3) return { calls: zap(wallet) };
        if (index % 10 === 7) return { calls: bridgeOut() };
        const calls = [
          ...approveAndSwap(BASE, wallet, index),
          transfer(USDC, STRANGERS.payee, units(USDC, 75)),
        ];
        if (index % 5 !== 0) return { calls, paymaster: PAYMASTER };
        const payGas = approve(USDC, TOKEN_PAYMASTER, TOKEN_PAYMASTER_FEE);
        return { calls: [payGas, ...calls], paymaster: TOKEN_PAYMASTER };
      }),
    { deploy: (chain) => deploySimpleAccounts(chain, [BATCHER]) },
  ),

  falselyLogged: carefulBut(
    "falsely logged",
    () => [once(12.3, useService(FALSE_LOGGER, "claim"))],
    { deploy: (chain) => deployFalseLogger(chain, FALSE_LOGGER, SANCTIONED) },
  ),

  keeper: carefulBut(
    "keeper",
    () => {
      const swap = usdcForWeth(KEEPERS_CLIENT, 900);
      const badSwap = [approve(USDC, ROUTER, swap.amountIn), swapV3({ ...swap, fee: 10_000 })];
      return [
        once(29, { from: STRANGERS.passerBy, ...mint(USDC, KEEPERS_CLIENT, units(USDC, 50_000)) }),
        ...repeat({ ...SOME_WEEKS, count: 14 }, () => executeAs(KEEPERS_CLIENT, badSwap)),
      ];
    },
    { deploy: (chain) => deploySmartAccounts(chain, [KEEPERS_CLIENT]) },
  ),
};

/** Buys for $500 and sells 400 tokens, in turn, each with an exact approval. */
function buyAndSell(recipient, token, spender, route) {
  return repeat(SOME_WEEKS, (index) => {
    const [tokenIn, tokenOut, amount] = index % 2 === 0 ? [USDC, token, 500] : [token, USDC, 400];
    const amountIn = units(tokenIn, amount);
    return [approve(tokenIn, spender, amountIn), route({ tokenIn, tokenOut, amountIn, recipient })];
  });
}

/** Swaps half, puts both halves into a vault, and gets its shares, for which AERO stands. */
function zap(wallet) {
  return [
    ...approveAndSwap(BASE, wallet, 0, { usdcIn: 500, fee: BEST_FEE }),
    transfer(USDC, vault, units(USDC, 500)),
    transfer(WETH, vault, units(WETH, 0.15)),
    mint(AERO, wallet, units(AERO, 1)),
  ];
}

function bridgeOut() {
  return [
    transfer(USDC, bridge, units(USDC, 800)),
    { ...useService(bridge, "depositEther"), value: units(WETH, 0.1) },
  ];
}
