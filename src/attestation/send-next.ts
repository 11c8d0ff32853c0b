import { defined } from "../core/errors.ts";
import { DAY_MS, HOUR_MS, isoDate, MINUTE_MS } from "../core/time.ts";
import type { Attester } from "./attester.ts";
import { isFarOverMarket, outbid } from "./fees.ts";
import { makeOffer, type Offer, type OfferRequest } from "./offer.ts";
import { STATEMENT_KINDS, type StatementKind } from "./schemas.ts";
import type { Sender } from "./sender.ts";
import { skipRevoked } from "./settle.ts";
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
  owed: Record<StatementKind, Statement[]>;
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
  const offer = await offerMostUrgent(turn);
  if (offer === undefined) return false;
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

/** Nothing goes before a head. Another kind that cannot be sent does not hold up those after it. */
async function offerMostUrgent(turn: Turn): Promise<Offer | undefined> {
  const hasRoom = turn.state.slots.length < MAX_UNSETTLED_SLOTS;
  const kinds = STATEMENT_KINDS.filter(
    (kind) => turn.owed[kind].length > 0 && (hasRoom || kind === "head" || kind === "root"),
  );
  if (kinds.length === 0) return undefined;

  const terms = { fees: await turn.sender.fees(), balanceWei: turn.balanceWei };
  const errors: unknown[] = [];
  for (const kind of kinds) {
    try {
      const offer = await offerKind(turn, { ...terms, kind, statements: turn.owed[kind] });
      if (offer) return offer;
    } catch (error) {
      if (kind === "head") throw error;
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
  return undefined;
}

async function offerKind(turn: Turn, request: OfferRequest): Promise<Offer | undefined> {
  const { attester, sender, finalBlock } = turn;
  if (request.kind === "report") return offerReports(turn, request);
  const statements =
    request.kind === "revocation"
      ? await skipRevoked(attester, request.statements, finalBlock)
      : request.statements;
  return statements.length > 0
    ? makeOffer(attester, sender, { ...request, statements })
    : undefined;
}

/**
 * Reports that nobody asked for would spend the budget in the day's first minutes. So they leave
 * half of it for people's requests, until the day's last hour.
 */
async function offerReports(
  { attester, sender, state }: Turn,
  request: OfferRequest,
): Promise<Offer> {
  const now = attester.runtime.now();
  const requested = request.statements.filter(({ isRequested }) => isRequested);
  const statements = requested.length > 0 ? requested : request.statements;
  const isLastHour = now % DAY_MS >= DAY_MS - HOUR_MS;
  const { dailyGas } = attester.limits;
  const budget = requested.length > 0 || isLastHour ? dailyGas : dailyGas / 2n;

  const date = isoDate(now);
  const spentGas = state.spent.date === date ? state.spent.gas : 0n;
  const gasLeft = budget - spentGas;
  const offer = await makeOffer(attester, sender, { ...request, statements, gasLeft });
  state.spent = { date, gas: spentGas + offer.gas };
  return offer;
}

/** A head takes the nonce of any other kind at once. Anything else is outbid when it is stuck. */
async function replaceIfNeeded(turn: Turn, slot: Slot): Promise<boolean> {
  const { attester, sender, balanceWei } = turn;
  const heads = turn.owed.head;
  const newest = defined(slot.attempts.at(-1));
  const isOvertaking = newest.kind !== "head" && heads.length > 0;
  const isStuck = attester.runtime.now() - newest.signedAt >= STUCK_AFTER_MS;
  if (!isOvertaking && !isStuck) return false;

  const market = await sender.fees();
  if (!isOvertaking && isFarOverMarket(newest, market)) return false;
  const kind = isOvertaking ? "head" : newest.kind;
  const waiting = [...slot.statements.values()].filter((statement) => statement.kind === kind);
  const statements = kind === "head" ? [...waiting, ...heads] : waiting;
  const request = { kind, statements, fees: outbid(newest, market), balanceWei };
  await signAndSend(turn, slot, await makeOffer(attester, sender, request));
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
