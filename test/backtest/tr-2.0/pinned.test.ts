import { expect, test } from "vitest";
import { callService, payMerchants, trade } from "../../../bench/method/habits.ts";
import { THIN_TOKEN, USDC, WETH, worth } from "../../../bench/method/market.ts";
import * as steps from "../../../bench/method/steps.ts";
import { hashJson } from "../../../src/core/hash.ts";
import { reportOf } from "./wallets.ts";

const HASHES = {};

function doEverythingWrong(wallet, me) {
  const order = (index) => [{ fee: 10_000 }, { isSandwiched: true, driftBps: 60 }, {}][index % 3];
  trade(wallet, { count: 30, period: [80, 30], order, terms: () => ({ gasMultiple: 4 }) });
  callService(wallet, 9, [80, 30], 0.5);
  const contract = wallet.stranger("unverified-contract");
  wallet.funds.set(USDC, worth(USDC, 50_000));
  wallet.act(5, [
    steps.approve(me, USDC, wallet.stranger(), steps.UNLIMITED),
    steps.approve(me, USDC, steps.LISTED, 5n),
    steps.forwardEth(steps.LISTED, 10n ** 17n),
    steps.zap(me, 900),
    steps.swap(me, { tokenIn: USDC, tokenOut: THIN_TOKEN, dollars: 6000 }),
    steps.use(contract, "spin()"),
    steps.pay(me, wallet.stranger(), 4_900_000, WETH),
  ]);
}

// These hashes cover the method's figures and its wording. Once it is released, they never change.
test.each([
  ["a careful trader", (wallet) => trade(wallet), "plain"],
  ["a payer by signature", (wallet) => payMerchants(wallet, 15, 90, [9, 1]), "Safe"],
  ["a wallet that does everything wrong", doEverythingWrong, "self-sending 7702"],
  ["a wallet that is not rated", (wallet) => callService(wallet, 2, [9, 1]), "ERC-4337"],
])("the report of %s keeps its hash", async (name, script, account) => {
  expect(hashJson(await reportOf(script, { account }))).toBe(HASHES[name]);
});
