// Wallets that never send a transaction: they act through an EntryPoint, as a Safe, or by signature.
import { defined } from "../../../src/core/errors.ts";
import { BASE } from "../../../src/protocol/chains.ts";
import { addressOf, signerOf } from "../../chain/accounts.ts";
import {
  deploySafes,
  enableModule,
  executeByModule,
  executeSafe,
  safeOf,
} from "../../contracts/safes.ts";
import { useService } from "../../contracts/services.ts";
import { FACILITATOR, payByAuthorization } from "../../contracts/signed-transfers.ts";
import { transfer, units } from "../../contracts/tokens.ts";
import {
  DELEGATES,
  delegateAccount,
  delegatedAccount,
  deploySimpleAccounts,
  type EntryPointVersion,
  PAYMASTER,
  simpleAccount,
} from "../../contracts/user-operations.ts";
import { SANCTIONED, STRANGERS, USDC, VERIFIED_SERVICES } from "../addresses.ts";
import { character, isAmong, once, operate, repeat } from "../script.ts";
import { approveAndSwap, CAREFUL_SWAPS } from "./traders.ts";

const { lender, marketplace, vault } = VERIFIED_SERVICES;

/** Accounts on one EntryPoint with this rhythm act at the same seconds, and so share bundles. */
const BUNDLES = { count: 30, fromDaysAgo: 45, toDaysAgo: 0.4 };

export const carefulOperator = character({
  name: "Careful Smart Account",
  description: "Trades like Careful Trader, through ERC-4337. A paymaster pays for half of it.",
  plan: {
    ...CAREFUL_SWAPS,
    account: simpleAccount("Careful Smart Account", "0.7"),
    operations: BUNDLES.count,
    sponsored: 15,
  },
  deploy: (chain, { account }) => deploySimpleAccounts(chain, [account]),
  onBase: (wallet, plan) =>
    operate(plan.account, BUNDLES, (index) => ({
      calls: approveAndSwap(BASE, wallet, index, plan),
      paymaster: isAmong(index, plan.sponsored, plan.operations) ? PAYMASTER : undefined,
    })),
});

export const failingOperator = character({
  name: "Hasty Smart Account",
  description: "Three in ten of its user operations fail, inside bundles that succeed.",
  plan: {
    account: simpleAccount("Hasty Smart Account", "0.7"),
    operations: BUNDLES.count,
    failures: 9,
    sponsored: 10,
    service: lender,
  },
  deploy: (chain, { account }) => deploySimpleAccounts(chain, [account]),
  onBase: (_wallet, { account, operations, failures, sponsored, service }) =>
    operate(account, BUNDLES, (index) => ({
      calls: [useService(service, isAmong(index, failures, operations) ? "fail" : "liquidate")],
      paymaster: index < sponsored ? PAYMASTER : undefined,
    })),
});

export const batchPayer = character({
  name: "Batch Payer",
  description: "Pays two invoices in each user operation. One of them went to a listed address.",
  plan: {
    account: simpleAccount("Batch Payer", "0.7"),
    operations: BUNDLES.count,
    usdcEach: 40,
    payees: [STRANGERS.payee, STRANGERS.broker],
    /** In this operation, the listed address takes the second payee's place. */
    listedAt: 11,
    listedPayee: SANCTIONED,
  } as const,
  deploy: (chain, { account }) => deploySimpleAccounts(chain, [account]),
  onBase: (_wallet, { account, usdcEach, payees: [first, second], listedAt, listedPayee }) =>
    operate(account, BUNDLES, (index) => ({
      calls: [first, index === listedAt ? listedPayee : second].map((payee) =>
        transfer(USDC, payee, units(USDC, usdcEach)),
      ),
      paymaster: PAYMASTER,
    })),
});

export const delegatedOperator = character({
  name: "Sponsored Account",
  description: "A plain account with EIP-7702 code. It trades only by sponsored user operations.",
  plan: {
    ...CAREFUL_SWAPS,
    account: delegatedAccount("Sponsored Account", "0.8"),
    delegate: DELEGATES["0.8"],
    operations: 24,
  },
  onBase: async (wallet, plan) => [
    once(37, await delegateAccount("Sponsored Account", plan.delegate)),
    ...operate(
      plan.account,
      { count: plan.operations, fromDaysAgo: 36, toDaysAgo: 0.7 },
      (index) => ({ calls: approveAndSwap(BASE, wallet, index, plan), paymaster: PAYMASTER }),
    ),
  ],
});

export const safeWithModule = character({
  name: "Treasury Safe",
  description: "A Safe that trades through its owner and through a module. One execution failed.",
  /** Besides the trades, one execution enables the module and one fails in `service`. */
  plan: {
    ...CAREFUL_SWAPS,
    safe: safeOf("Treasury Safe", "1.3.0", { hasL2Events: false }),
    trades: 28,
    byModule: 14,
    tradesBeforeFailure: 10,
    service: vault,
  },
  deploy: (chain, { safe }) => deploySafes(chain, [safe]),
  onBase: (wallet, { safe, trades, byModule, tradesBeforeFailure, service, ...swaps }) => [
    once(49, executeSafe(safe, [enableModule(safe)])),
    ...repeat({ count: trades, fromDaysAgo: 48, toDaysAgo: 0.6 }, (index) => {
      const execute = isAmong(index, byModule, trades) ? executeByModule : executeSafe;
      const trade = execute(safe, approveAndSwap(BASE, wallet, index, swaps));
      if (index !== tradesBeforeFailure) return trade;
      return [executeSafe(safe, [useService(service, "fail")], { survivesFailure: true }), trade];
    }),
  ],
});

export const x402Payer = character({
  name: "x402 Payer",
  description: "Pays a new merchant each time by x402. It signs, and a facilitator sends.",
  plan: {
    merchants: Array.from({ length: 30 }, (_, index) => addressOf(`merchant ${index}`)),
    usdcEach: 20,
  },
  onBase: (_wallet, { merchants, usdcEach }) => {
    const payer = signerOf("x402 Payer");
    return repeat({ count: merchants.length, fromDaysAgo: 33, toDaysAgo: 0.2 }, (index) => {
      const to = defined(merchants[index]);
      const payment = { to, amount: units(USDC, usdcEach), seed: to };
      return { from: FACILITATOR, ...payByAuthorization(payer, payment) };
    });
  },
});

/** These two are known only from their ACP jobs. */
export const acpProvider = providerOn("0.6", "ACP Provider", { operations: 22, failures: 0 });
export const shakyAcpProvider = providerOn("0.9", "Shaky ACP Provider", {
  operations: 24,
  failures: 3,
});

function providerOn(
  version: EntryPointVersion,
  name: string,
  counts: { operations: number; failures: number },
) {
  return character({
    name,
    description: "A smart account that delivers ACP jobs, and pays a supplier for each.",
    plan: {
      ...counts,
      account: simpleAccount(name, version),
      service: marketplace,
      payee: STRANGERS.payee,
      usdcEach: 30,
    },
    deploy: (chain, { account }) => deploySimpleAccounts(chain, [account]),
    onBase: (_wallet, { account, operations, failures, service, payee, usdcEach }) =>
      operate(account, { count: operations, fromDaysAgo: 40, toDaysAgo: 0.5 }, (index) => ({
        calls: [
          transfer(USDC, payee, units(USDC, usdcEach)),
          useService(service, isAmong(index + 3, failures, operations) ? "fail" : "deliver"),
        ],
        paymaster: PAYMASTER,
      })),
  });
}
