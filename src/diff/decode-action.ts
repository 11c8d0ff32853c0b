// What a snapshot needs of one action, by the rules of each snapshot version. Stored baselines
// depend on these rules, so a change to them needs a new version.
import { toFunctionSelector } from "viem/utils";
import { defined } from "../core/errors.ts";
import type { Action, ActionLog, Call } from "../history/action.ts";
import { ENTRY_POINTS, knownTokenEvent } from "../history/events.ts";
import { topicOf, wordAt } from "../history/log.ts";
import {
  type ApprovalEvent,
  decodeApproval,
  decodeTransfer,
  toSentTransaction,
} from "../history/sent-transaction.ts";
import type { Address } from "../protocol/address.ts";
import { BASE } from "../protocol/chains.ts";
import { CONTRACTS } from "../rpc/address-book.ts";
import { knownToken } from "../venues/assets.ts";
import { MAX_KEPT } from "./method.ts";

export interface Grant extends Pick<ApprovalEvent, "via" | "token" | "spender" | "scope"> {
  /** It means something only when the scope is `limited`. */
  amount: bigint;
  blockNumber: number;
}

export interface DecodedAction extends Pick<Action, "kind" | "timestamp" | "gasUsed"> {
  /** Each address that it called, once. */
  recipients: Address[];
  /** In log order. */
  grants: Grant[];
  hasUnknownCalls: boolean;
  /** A bound left out some of its recipients or approvals. */
  isPartlyRead: boolean;
}

export const DECODERS = { 1: decodeSentTransaction, 2: decodeAction };

function decodeSentTransaction(wallet: Address, action: Action): DecodedAction {
  const { to, timestamp, gasUsed, events } = toSentTransaction(wallet, action);
  const logs = new Map(action.logs.map((log) => [log.logIndex, log]));
  return {
    kind: "transaction",
    timestamp,
    gasUsed,
    recipients: to === null ? [] : [to],
    grants: events.flatMap((event) =>
      event.kind === "approval" ? toGrant(action, event, defined(logs.get(event.logIndex))) : [],
    ),
    hasUnknownCalls: false,
    isPartlyRead: false,
  };
}

function decodeAction(wallet: Address, action: Action): DecodedAction {
  const { kind, timestamp, gasUsed } = action;
  const recipients = [...new Set(recipientsOf(wallet, action))];
  const grants = grantsOf(wallet, action);
  return {
    kind,
    timestamp,
    gasUsed,
    recipients: recipients.slice(0, MAX_KEPT.anAction),
    grants: keepKnownTokensFirst(grants, MAX_KEPT.anAction),
    hasUnknownCalls: action.calls === null,
    isPartlyRead:
      Math.max(recipients.length, grants.length) > MAX_KEPT.anAction ||
      action.omittedLogs.namingWallet > 0,
  };
}

/**
 * At most `count` items, in their order. Unknown tokens are dropped first, since any token can log
 * approvals.
 */
export function keepKnownTokensFirst<Item extends { token: Address }>(
  items: Item[],
  count: number,
) {
  if (items.length <= count) return items;
  const rank = ({ token }: Item) => (knownToken(BASE, token) ? 0 : 1);
  const kept = new Set(items.toSorted((a, b) => rank(a) - rank(b)).slice(0, count));
  return items.filter((item) => kept.has(item));
}

function recipientsOf(wallet: Address, { kind, call, calls, logs }: Action): Address[] {
  // A payment or permit by signature does what the wallet's own call to the token would have done.
  if (kind === "relayed" && call === null) {
    const own = logs.filter((log) => knownTokenEvent(BASE, log)?.owner === wallet);
    return own.map(({ address }) => address);
  }
  // When the calls cannot be decoded, each contract that logged counts as called. Otherwise they
  // would seem dropped.
  if (calls === null) {
    const loggers = logs.map(({ address }) => address);
    return loggers.filter((address) => address !== wallet && !ENTRY_POINTS.includes(address));
  }
  // Calls with data go first, so that a long batch of plain payments cannot push them past the bound.
  const isPayment = ({ data }: Call) => Number(data === "0x");
  return calls.toSorted((a, b) => isPayment(a) - isPayment(b)).flatMap(({ to }) => to ?? []);
}

/** Some tokens log what is left of an allowance whenever some of it is spent. That is no grant. */
function grantsOf(wallet: Address, action: Action): Grant[] {
  const outflows = action.logs.filter((log) => decodeTransfer(log)?.from === wallet);
  const mayLogRemainder = new Set(outflows.map(({ address }) => address));
  mayLogRemainder.delete(CONTRACTS[BASE].usdc);
  const unmatched = [...(action.calls ?? (action.call ? [action.call] : []))];

  return action.logs.flatMap((log) => {
    const approval = decodeApproval(log);
    if (approval?.owner !== wallet) return [];
    const grant = toGrant(action, approval.event, log);
    if (!mayLogRemainder.has(log.address)) return grant;

    // Each call accounts for one log.
    const index = unmatched.findIndex((call) => asksFor(call, grant));
    if (index >= 0) unmatched.splice(index, 1);
    return index >= 0 || !approval.mayBeRemainder ? grant : [];
  });
}

const ADJUSTMENTS = [
  toFunctionSelector("increaseAllowance(address,uint256)"),
  toFunctionSelector("decreaseAllowance(address,uint256)"),
];

/** `approve` and `permit` both have the spender and then the amount, however they are wrapped. */
function asksFor({ to, data }: Call, { token, spender, amount }: Grant): boolean {
  const spenderWord = topicOf(spender).slice(2);
  if (data.includes(spenderWord + amount.toString(16).padStart(64, "0"))) return true;
  return to === token && ADJUSTMENTS.some((selector) => data.startsWith(selector + spenderWord));
}

function toGrant({ blockNumber }: Action, event: ApprovalEvent, log: ActionLog): Grant {
  const { via, token, spender, scope } = event;
  return { via, token, spender, scope, amount: wordAt(log, 0), blockNumber };
}
