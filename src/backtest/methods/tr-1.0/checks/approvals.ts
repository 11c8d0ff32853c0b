import { defined } from "../../../../core/errors.ts";
import { sum } from "../../../../core/integer-math.ts";
import { pointsAfter, ratio, round } from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import type { ApprovalEvent, SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { Checks, SpenderKind } from "../../../../protocol/report-checks.ts";
import { APPROVAL_PENALTIES } from "../constants.ts";
import { boundEvidence, inChainOrder } from "./evidence.ts";
import type { Facts } from "./facts.ts";

type Approval = ApprovalEvent & { transaction: SentTransaction };

const SPENDER_NAMES: Record<SpenderKind, string> = {
  listed: "a listed address",
  eoa: "an account that is not a contract",
  "unverified-contract": "a contract with no verified source",
  "verified-contract": "a verified contract",
};

const isGrant = (approval: ApprovalEvent) => approval.scope !== "revoked";

function approvalsIn(transactions: readonly SentTransaction[]): Approval[] {
  return transactions.flatMap((transaction) =>
    transaction.events
      .filter((event) => event.kind === "approval")
      .map((event) => ({ ...event, transaction })),
  );
}

export function spendersOf(transactions: readonly SentTransaction[]): Address[] {
  const grants = approvalsIn(transactions).filter(isGrant);
  return [...new Set(grants.map((grant) => grant.spender))];
}

export function checkApprovals(
  transactions: readonly SentTransaction[],
  facts: Facts,
): Checks["approvals"] {
  const approvals = approvalsIn(transactions);
  const byPair = Map.groupBy(approvals, ({ token, spender }) => `${token}:${spender}`);
  const charges = [...byPair.values()]
    .filter((events) => events.some(isGrant))
    .map((events) => charge(events, facts));
  const penalty = ratio(sum(charges.map(({ halfPoints }) => halfPoints)), 2);
  const { shown, findingsOmitted } = boundEvidence(charges);
  return {
    score: charges.length === 0 ? null : round(pointsAfter(penalty)),
    reason: explain(charges),
    grantCount: approvals.filter(isGrant).length,
    pairCount: charges.length,
    unlimitedPairCount: charges.filter(({ terms }) => terms.scope === "unlimited").length,
    findingsOmitted,
    findings: inChainOrder(
      shown.map(({ item: { terms }, evidence }) => ({
        kind: "approval" as const,
        summary: summarize(terms),
        ...terms,
        ...evidence,
      })),
    ),
  };
}

/** A (token, spender) pair is charged once, for its worst grant. */
function charge(events: readonly Approval[], facts: Facts) {
  const first = defined(events.find(isGrant));
  const last = defined(events.at(-1));
  const worst = events.find((event) => event.scope === "unlimited") ?? first;
  const scope = worst.scope === "unlimited" ? ("unlimited" as const) : ("limited" as const);
  const spenderKind = defined(facts.spenderKinds.get(first.spender), "a spender's kind");
  const penalty = APPROVAL_PENALTIES[spenderKind][scope];
  // A token's own allowance and Permit2's are independent: zeroing one leaves the other live.
  const lastByRoute = new Map(events.map((event) => [event.via, event]));
  const revoked = ![...lastByRoute.values()].some(isGrant);
  const decisive = [first, worst, last, ...events.slice(events.indexOf(first))];
  return {
    // Not halved on revocation, so that the bound on findings never drops a listed spender.
    severity: penalty,
    halfPoints: revoked ? penalty : 2 * penalty,
    transactions: [...new Set(decisive.map((event) => event.transaction))],
    terms: {
      logIndex: first.logIndex,
      token: first.token,
      spender: first.spender,
      spenderKind,
      lists: facts.listMatches.get(first.spender) ?? [],
      scope,
      penalty,
      revoked,
    },
  };
}

type Charge = ReturnType<typeof charge>;

function summarize({ scope, spenderKind, revoked }: Charge["terms"]): string {
  const grant = scope === "unlimited" ? "An unlimited approval" : "A limited approval";
  return `${grant} to ${SPENDER_NAMES[spenderKind]}${revoked ? ", since revoked" : ""}.`;
}

function explain(charges: readonly Charge[]): string {
  const [costliest] = charges.toSorted((a, b) => b.halfPoints - a.halfPoints);
  if (costliest === undefined) return "It granted no approvals.";
  const pairs = counted(charges.length, "approval");
  if (costliest.halfPoints === 0) return `${pairs}, only limited and to verified contracts.`;
  const { scope, spenderKind } = costliest.terms;
  const which = charges.length === 1 ? "," : "; the costliest is";
  return `${pairs}${which} ${scope} and to ${SPENDER_NAMES[spenderKind]}.`;
}
