import { describeError } from "../core/errors.ts";
import { clamp } from "../core/integer-math.ts";
import { MINUTE_MS, SECOND_MS } from "../core/time.ts";
import type { ChainReader } from "../rpc/reader.ts";
import { balanceAt, blockHeader, nonceAt } from "../rpc/requests.ts";
import type { Attester } from "./attester.ts";
import { BATCH_SIZE } from "./offer.ts";
import { STATEMENT_KINDS, type StatementKind } from "./schemas.ts";
import { sendNext, type Turn } from "./send-next.ts";
import { AttesterSetupError, type Sender } from "./sender.ts";
import { findMined, settle } from "./settle.ts";
import type { AttesterState, Slot } from "./state.ts";
import { subjectKey } from "./statements.ts";

const MAX_TURNS = 12;

/** With nothing to send, the balance is still read this often, for health. */
const IDLE_CHECK_MS = 10 * MINUTE_MS;

/** About a Sepolia block. */
const LONGEST_POLL_MS = 15 * SECOND_MS;

/** Does whatever is due. It may be killed anywhere and run again; a failure ends up in `trouble`. */
export async function advance(attester: Attester): Promise<AttesterState> {
  const state = await attester.load();
  try {
    if (await hasWork(attester, state)) {
      const sender = await attester.connect();
      let turns = 1;
      while ((await takeTurn(attester, sender, state)) && turns < MAX_TURNS) turns++;
    }
    state.trouble = null;
  } catch (error) {
    const detail = describeError(error);
    if (detail !== state.trouble?.detail) attester.runtime.log("warn", "attester-held", { detail });
    state.trouble = { needsOperator: error instanceof AttesterSetupError, detail };
  }
  await attester.save(state);
  return state;
}

/** When to look again for a fresh transaction or a waiting head. Null when cron is soon enough. */
export function nextRunAt({ slots, headWaitingSince }: AttesterState, now: number): number | null {
  const ageMs = now - (slots.at(-1)?.attempts.at(-1)?.signedAt ?? 0);
  if (headWaitingSince === null && ageMs > LONGEST_POLL_MS) return null;
  return now + clamp(ageMs, SECOND_MS, LONGEST_POLL_MS);
}

/** Asks only D1, so that an idle attester costs no calls and an outage still shows what is late. */
async function hasWork(attester: Attester, state: AttesterState): Promise<boolean> {
  const now = attester.runtime.now();
  const signed = new Set(state.slots.flatMap((slot) => [...slot.statements.keys()]));
  const owed = await findAllUnclaimed(attester, state, signed);
  if (owed.head.length > 0) state.headWaitingSince ??= now;
  if (owed.root.length > 0) state.rootWaitingSince ??= now;

  const isCheckDue = state.lastCheck === null || now - state.lastCheck.at >= IDLE_CHECK_MS;
  if (state.slots.length > 0 || state.trouble !== null || isCheckDue) return true;
  return Object.values(owed).some((statements) => statements.length > 0);
}

/** Says whether it sent a new transaction, after which there may be more to do. */
async function takeTurn(attester: Attester, sender: Sender, state: AttesterState) {
  const { reader, signer, runtime } = attester;
  const finalBlock = (await reader.read(blockHeader("finalized"))).number;
  const [finalNonce, latestNonce, balanceWei] = await Promise.all([
    reader.read(nonceAt(signer.address, finalBlock)),
    reader.read(nonceAt(signer.address, "latest")),
    reader.read(balanceAt(signer.address, "latest")),
  ]);
  const nonce = Math.max(finalNonce, latestNonce);
  state.lastCheck = { at: runtime.now(), balanceWei };

  const unsettled = await settleFinal(attester, state, finalNonce, finalBlock);
  const claimed = await claimedKeys(reader, state.slots, nonce);
  const owed = await findAllUnclaimed(attester, state, claimed);
  const waitingSince = (kind: StatementKind, since: number | null) => {
    const isUnmined = state.slots.some(
      (slot) => slot.nonce >= nonce && slot.attempts.at(-1)?.kind === kind,
    );
    return isUnmined || owed[kind].length > 0 ? (since ?? runtime.now()) : null;
  };
  state.headWaitingSince = waitingSince("head", state.headWaitingSince);
  state.rootWaitingSince = waitingSince("root", state.rootWaitingSince);

  const turn = { attester, sender, state, finalBlock, nonce, balanceWei, owed };
  if (await sendNext(turn)) return true;
  if (unsettled) throw unsettled.error;
  return false;
}

/** A slot that cannot be settled yet must not hold up a head, so its error is kept for later. */
async function settleFinal(
  attester: Attester,
  state: AttesterState,
  finalNonce: number,
  finalBlock: number,
): Promise<{ error: unknown } | null> {
  try {
    for (const slot of state.slots.filter(({ nonce }) => nonce < finalNonce)) {
      await settle(attester, slot, finalBlock);
      state.slots = state.slots.filter((other) => other !== slot);
    }
    return null;
  } catch (error) {
    return { error };
  }
}

/**
 * What may not be signed again. A statement stays claimed until its nonce is final, in case of a
 * reorg. A head that lost its nonce cannot wait that long, and attesting it twice does no harm.
 */
async function claimedKeys(reader: ChainReader, slots: readonly Slot[], nonce: number) {
  const claimed = new Set<string>();
  for (const slot of slots) {
    const hasHead = slot.attempts.at(-1)?.kind === "head";
    const mined = hasHead && slot.nonce < nonce ? await findMined(reader, slot) : undefined;
    const attested = mined?.receipt.succeeded ? mined.attempt.keys : [];
    for (const [key, { kind }] of slot.statements) {
      if (kind !== "head" || mined === undefined || attested.includes(key)) claimed.add(key);
    }
  }
  return claimed;
}

async function findAllUnclaimed(
  attester: Attester,
  state: AttesterState,
  claimed: ReadonlySet<string>,
): Promise<Turn["owed"]> {
  const owed: Turn["owed"] = { head: [], root: [], revocation: [], report: [] };
  for (const kind of STATEMENT_KINDS) {
    const page = await attester.findOwed(kind, state.cursors[kind], claimed.size + BATCH_SIZE);
    state.cursors[kind] = page.cursor;
    owed[kind] = page.statements.filter((statement) => !claimed.has(subjectKey(statement)));
  }
  return owed;
}
