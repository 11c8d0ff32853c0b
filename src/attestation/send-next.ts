import { defined } from "../core/errors.ts";
import { isoDate, MINUTE_MS } from "../core/time.ts";
import type { Attester } from "./attester.ts";
import { isFarOverMarket, outbid } from "./fees.ts";
import { makeOffer, type Offer } from "./offer.ts";
import type { Sender } from "./sender.ts";
import type { AttesterState, Slot } from "./state.ts";
import { type Statement, subjectKey } from "./statements.ts";

/** Ten blocks. */
const STUCK_AFTER_MS = 2 * MINUTE_MS;

/** Enough to keep a batch a block going for part of the wait for finality, and no more. */
const MAX_UNSETTLED_SLOTS = 8;

/** One pass of the attester, with what it found on chain. */
export interface Turn {
  attester: Attester;
  sender: Sender;
  state: AttesterState;
  finalBlock: number;
  /** The nonce that the next block would take. */
  nonce: number;
  balanceWei: bigint;
  /** Owed, and in no transaction that is or could still be mined. */
  heads: Statement[];
  reports: Statement[];
}

/** Signs at most one transaction, and says whether it did. Only one nonce is unmined at a time. */
export async function sendNext(turn: Turn): Promise<boolean> {
  const unmined = turn.state.slots.find((slot) => slot.nonce >= turn.nonce);
  if (unmined === undefined) return openSlot(turn);
  try {
    if (await replaceIfNeeded(turn, unmined)) return true;
  } catch (error) {
    // It may have been dropped or never sent, and even an offer that cannot be raised may be mined.
    await turn.sender.broadcast(unmined.raw).catch(() => {});
    throw error;
  }
  await turn.sender.broadcast(unmined.raw);
  return false;
}

async function openSlot(turn: Turn): Promise<boolean> {
  const { attester, sender, state, heads, reports, balanceWei } = turn;
  const mayReport = reports.length > 0 && state.slots.length < MAX_UNSETTLED_SLOTS;
  if (heads.length === 0 && !mayReport) return false;

  const terms = { fees: await sender.fees(), balanceWei };
  const offer =
    heads.length > 0
      ? await makeOffer(attester, sender, { ...terms, kind: "head", statements: heads })
      : await offerReports(turn, terms);
  const slot: Slot = {
    nonce: turn.nonce,
    afterBlock: turn.finalBlock,
    statements: new Map(),
    attempts: [],
    raw: "0x",
  };
  await signAndSend(turn, slot, offer);
  return true;
}

async function offerReports(
  { attester, sender, state, reports }: Turn,
  terms: Pick<Offer, "fees"> & { balanceWei: bigint },
): Promise<Offer> {
  const date = isoDate(attester.runtime.now());
  const spentGas = state.spent.date === date ? state.spent.gas : 0n;
  const gasLeft = attester.limits.dailyGas - spentGas;
  const wish = { ...terms, kind: "report", statements: reports, gasLeft } as const;
  const offer = await makeOffer(attester, sender, wish);
  state.spent = { date, gas: spentGas + offer.gas };
  return offer;
}

/** A head takes the nonce of waiting reports at once. Anything else is outbid when it is stuck. */
async function replaceIfNeeded(turn: Turn, slot: Slot): Promise<boolean> {
  const { attester, sender, heads, balanceWei } = turn;
  const newest = defined(slot.attempts.at(-1));
  const isOvertaking = newest.kind === "report" && heads.length > 0;
  const isStuck = attester.runtime.now() - newest.signedAt >= STUCK_AFTER_MS;
  if (!isOvertaking && !isStuck) return false;

  const market = await sender.fees();
  if (!isOvertaking && isFarOverMarket(newest, market)) return false;
  const kind = isOvertaking ? "head" : newest.kind;
  const waiting = [...slot.statements.values()].filter((statement) => statement.kind === kind);
  const statements = kind === "head" ? [...waiting, ...heads] : waiting;
  const wish = { kind, statements, fees: outbid(newest, market), balanceWei };
  await signAndSend(turn, slot, await makeOffer(attester, sender, wish));
  return true;
}

/** The order is what makes a crash safe: nothing leaves that is not already stored. */
async function signAndSend({ attester, sender, state }: Turn, slot: Slot, offer: Offer) {
  const { kind, statements, call, gas, fees } = offer;
  const { raw, hash } = await attester.signer.sign(call, { ...fees, gas, nonce: slot.nonce });
  for (const statement of statements) slot.statements.set(subjectKey(statement), statement);
  const keys = statements.map(subjectKey);
  slot.attempts.push({ hash, kind, keys, signedAt: attester.runtime.now(), ...fees });
  slot.raw = raw;
  if (!state.slots.includes(slot)) state.slots.push(slot);
  await attester.save(state);
  await sender.broadcast(raw);
}
