import * as z from "zod";
import { defined } from "../core/errors.ts";
import { ascending } from "../core/integer-math.ts";
import type { History } from "../history/action.ts";
import { ACTION_KINDS, accountTypeSchema, scopeSchema } from "../protocol/actions.ts";
import type { Address } from "../protocol/address.ts";
import {
  type ActionCounts,
  actionCountsSchema,
  approvalScopeSchema,
  gasBandSchema,
  tokenAmountSchema,
  trendSchema,
} from "../protocol/diff.ts";
import { addressSchema, countSchema } from "../protocol/scalars.ts";
import { type DecodedAction, type Grant, keepKnownTokensFirst } from "./decode-action.ts";
import {
  LOW_GAS_UP_TO,
  MAX_KEPT,
  MEDIUM_GAS_UP_TO,
  MIN_ACTIONS,
  STEADY_WITHIN_PERCENT,
  WINDOW_SECONDS,
} from "./method.ts";

const approvalSchema = z.object({
  token: addressSchema,
  spender: addressSchema,
  scope: approvalScopeSchema,
  /** Of a limited approval: its amount, and the range of the pair's limits in the window. */
  limit: z
    .object({ last: tokenAmountSchema, least: tokenAmountSchema, most: tokenAmountSchema })
    .optional(),
  /**
   * Set when a baseline of version 1 has this pair as limited, and it has been approved again since:
   * the allowance at the baseline's block, or null if that could not be read.
   */
  allowanceAtBaseline: tokenAmountSchema.nullable().optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

/** The stored form. Its block and time are never shown. */
export const snapshotSchema = z.object({
  /** The rules by which it was taken. */
  version: z.literal([1, 2]),
  scope: scopeSchema,
  blockNumber: countSchema,
  endSeconds: countSchema,
  spanSeconds: z.int().positive(),
  isContract: z.boolean(),
  accountType: accountTypeSchema.optional(),
  delegate: addressSchema.nullable().optional(),
  /** Actions of every kind. */
  transactions: countSchema,
  actionCounts: actionCountsSchema.optional(),
  trend: trendSchema,
  gasUse: gasBandSchema,
  /** Most called first. */
  contracts: z.array(addressSchema),
  /** The last one seen for each token and spender, newest first. */
  approvals: z.array(approvalSchema),
  /** Actions whose inner calls are in an encoding that is not known. */
  unknownCallCount: countSchema,
  /** A bound left out some recipients, approvals or relayed actions. */
  isPartlyRead: z.boolean(),
});
export type Snapshot = z.infer<typeof snapshotSchema>;

/** Release 0.1.0 wrote none of these, and none of the optional fields. */
const version1Schema = snapshotSchema.extend({
  version: z.literal(1),
  scope: z.literal("sent").default("sent"),
  unknownCallCount: countSchema.default(0),
  isPartlyRead: z.boolean().default(false),
});
const version2Schema = snapshotSchema
  .required({ accountType: true, delegate: true, actionCounts: true })
  .extend({ version: z.literal(2) });

export function parseSnapshot(stored: unknown): Snapshot {
  return z.discriminatedUnion("version", [version1Schema, version2Schema]).parse(stored);
}

/** `hasCode` answers for each of `keptRecipients`. */
export function takeSnapshot(
  version: Snapshot["version"],
  history: History<DecodedAction>,
  hasCode: ReadonlyMap<Address, boolean>,
): Snapshot {
  const { actions, from, to } = history;
  // A cut window covers only the time since its oldest action, which may be no time at all.
  const spanSeconds = history.isCut ? Math.max(1, to.timestamp - from.timestamp) : WINDOW_SECONDS;
  const approvals = [...grantsByPair(actions).values()].map(toApproval);
  const kept = version === 1 ? approvals : keepKnownTokensFirst(approvals, MAX_KEPT.aSnapshot);
  return {
    version,
    scope: history.scope,
    blockNumber: to.number,
    endSeconds: to.timestamp,
    spanSeconds,
    isContract: history.account === "contract",
    accountType: history.accountType,
    delegate: history.delegate,
    transactions: actions.length,
    actionCounts: countKinds(actions),
    trend: trendOf(actions, to.timestamp - spanSeconds / 2),
    gasUse: gasBandOf(actions),
    contracts: mostCalledFirst(actions).filter((each) => hasCode.get(each)),
    approvals: kept,
    unknownCallCount: actions.filter((action) => action.hasUnknownCalls).length,
    isPartlyRead:
      kept.length < approvals.length ||
      mostCalledFirst(actions).length > MAX_KEPT.aSnapshot ||
      history.unreadTransferCount > 0 ||
      actions.some((action) => action.isPartlyRead),
  };
}

/** Enough to be a baseline, or to be compared with one. */
export function hasEnoughActivity(snapshot: Snapshot): boolean {
  return snapshot.transactions >= MIN_ACTIONS;
}

/** Scopes `logs` and `all` differ only in what they search before the cut, which no snapshot reads. */
export function isTakenAlike(a: Snapshot, b: Snapshot): boolean {
  return a.version === b.version && (a.scope === "sent") === (b.scope === "sent");
}

export function keptRecipients(actions: readonly DecodedAction[]): Address[] {
  return mostCalledFirst(actions).slice(0, MAX_KEPT.aSnapshot);
}

export function pairOf({ token, spender }: Pick<Approval, "token" | "spender">): string {
  return `${token}:${spender}`;
}

/** The pairs, and each one's grants, are newest first. */
export function grantsByPair(actions: readonly DecodedAction[]): Map<string, Grant[]> {
  return Map.groupBy(actions.flatMap((action) => action.grants).reverse(), pairOf);
}

function toApproval(newestFirst: readonly Grant[]): Approval {
  const { token, spender, scope, amount } = defined(newestFirst[0]);
  if (scope !== "limited") return { token, spender, scope };
  const limited = newestFirst.filter((grant) => grant.scope === "limited");
  const amounts = limited.map((grant) => grant.amount).sort(ascending);
  const limit = { last: `${amount}`, least: `${amounts[0]}`, most: `${amounts.at(-1)}` };
  return { token, spender, scope, limit };
}

function countKinds(actions: readonly DecodedAction[]): ActionCounts {
  const countOf = (kind: string) => actions.filter((action) => action.kind === kind).length;
  return Object.fromEntries(ACTION_KINDS.map((kind) => [kind, countOf(kind)])) as ActionCounts;
}

function trendOf(actions: readonly DecodedAction[], middleSeconds: number) {
  const later = actions.filter(({ timestamp }) => timestamp > middleSeconds).length;
  const earlier = actions.length - later;
  if (100 * Math.abs(later - earlier) <= STEADY_WITHIN_PERCENT * earlier) return "steady";
  return later > earlier ? "rising" : "falling";
}

function gasBandOf(actions: readonly DecodedAction[]) {
  const used = actions.flatMap((action) => action.gasUsed ?? []).sort(ascending);
  const lower = used[Math.floor((used.length - 1) / 2)] ?? 0;
  const upper = used[Math.floor(used.length / 2)] ?? 0;
  const median = (lower + upper) / 2;
  if (median <= LOW_GAS_UP_TO) return "low";
  return median <= MEDIUM_GAS_UP_TO ? "medium" : "high";
}

function mostCalledFirst(actions: readonly DecodedAction[]): Address[] {
  const called = actions.flatMap((action) => action.recipients);
  return [...Map.groupBy(called, (address) => address)]
    .sort(([a, callsToA], [b, callsToB]) => callsToB.length - callsToA.length || ascending(a, b))
    .map(([address]) => address);
}
