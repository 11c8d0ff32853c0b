import { expect, test } from "vitest";
import { callService, payMerchants, trade } from "../../../bench/method/habits.ts";
import { THIN_TOKEN, USDC, WETH, worth } from "../../../bench/method/market.ts";
import * as steps from "../../../bench/method/steps.ts";
import { hashJson } from "../../../src/core/hash.ts";
import { reportOf } from "./wallets.ts";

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
  [
    "a careful trader",
    (wallet) => trade(wallet),
    "plain",
    "0x365ee7e27a5073a3bbdef174938f4ba30635ac1804cc49707dad0bd10dcbd9cb",
  ],
  [
    "a payer by signature",
    (wallet) => payMerchants(wallet, 15, 90, [9, 1]),
    "Safe",
    "0xb69c2da0084ec5dbbc2f73b0dbead4cc66302ef1f283274e59372013e0be67c1",
  ],
  [
    "a wallet that does everything wrong",
    doEverythingWrong,
    "self-sending 7702",
    "0xa74f791957215b09a95a3447536264028c65cf82bef9864a08c18f00efcf0260",
  ],
  [
    "a wallet that is not rated",
    (wallet) => callService(wallet, 2, [9, 1]),
    "ERC-4337",
    "0x1191d05e284be1570683fe7f12764d5c3f3fce5c4fbdb9d628cf36ba45b68c93",
  ],
])("the report of %s keeps its hash", async (_, script, account, hash) => {
  expect(hashJson(await reportOf(script, { account }))).toBe(hash);
});
