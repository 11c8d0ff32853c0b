// What the wallets of the table of outcomes have in common.

import { FACILITATOR, payByAuthorization } from "../../../devnet/contracts/signed-transfers.ts";
import { units } from "../../../devnet/contracts/tokens.ts";
import { USDC } from "../../../devnet/world/addresses.ts";
import { approveAndSwap } from "../../../devnet/world/characters/traders.ts";
import { character, repeat } from "../../../devnet/world/script.ts";
import { sha256Hex } from "../../../src/core/hash.ts";
import { BASE } from "../../../src/protocol/chains.ts";

export const SOME_WEEKS = { count: 12, fromDaysAgo: 28, toDaysAgo: 1 };
export const STEADY_WEEKS = { ...SOME_WEEKS, count: 24 };

/** A character named for its script. */
export function scripted(name, onBase, more = {}) {
  return character({ name, description: name, plan: {}, onBase, ...more });
}

/** Twelve good trades with exact approvals, which alone earn an A. */
export function carefulTrades(wallet, change = (steps) => steps) {
  return repeat(SOME_WEEKS, (index) => change(approveAndSwap(BASE, wallet, index), index));
}

/** A wallet that trades carefully, and also does this. */
export function carefulBut(name, alsoDoes, more = {}) {
  return scripted(
    name,
    async (wallet) => [...carefulTrades(wallet), ...(await alsoDoes(wallet))],
    more,
  );
}

export function payByX402(signer, to, usdc, seed = to) {
  const payment = { to, amount: units(USDC, usdc), seed };
  return { from: FACILITATOR, ...payByAuthorization(signer, payment), gas: 300_000n };
}

/** An address with no code and no key, which is cheaper to make than `addressOf`'s. */
export function merchant(label) {
  return sha256Hex(`merchant ${label}`).slice(0, 42);
}

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
