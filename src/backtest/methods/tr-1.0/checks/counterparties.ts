import { toFunctionSelector } from "viem/utils";
import { ascending } from "../../../../core/integer-math.ts";
import { counted } from "../../../../core/text.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { Checks } from "../../../../protocol/report-checks.ts";
import { COUNTERPARTIES } from "../constants.ts";
import { boundEvidence, inChainOrder } from "./evidence.ts";
import type { Facts } from "./facts.ts";

interface Dealing {
  address: Address;
  sentFunds: boolean;
  transaction: SentTransaction;
}

const APPROVAL_SELECTORS = [
  toFunctionSelector("approve(address,uint256)"),
  toFunctionSelector("setApprovalForAll(address,bool)"),
];

/**
 * Revoking means calling the token, which may itself be listed. Scam tokens often make the call
 * fail, and a failed call logs nothing, so a failed approval gets the benefit of the doubt.
 */
function mayOnlyRevoke({ events, valueWei, succeeded, selector }: SentTransaction): boolean {
  if (valueWei !== "0") return false;
  if (!succeeded) return APPROVAL_SELECTORS.includes(selector);
  const revocations = events.filter(
    (event) => event.kind === "approval" && event.scope === "revoked",
  );
  return revocations.length > 0 && revocations.length === events.length;
}

function dealingsIn(transaction: SentTransaction): Dealing[] {
  const { to, succeeded, valueWei, events } = transaction;
  const dealings: Dealing[] = [];
  const note = (address: Address, sentFunds: boolean) =>
    dealings.push({ address, sentFunds, transaction });
  if (to !== null && !mayOnlyRevoke(transaction)) note(to, succeeded && valueWei !== "0");
  for (const event of events) {
    if (event.kind === "transfer") note(event.to, true);
    if (event.kind === "approval" && event.scope !== "revoked") note(event.spender, false);
  }
  return dealings;
}

export function counterpartiesOf(transactions: readonly SentTransaction[]): Address[] {
  const addresses = new Set<Address>();
  for (const transaction of transactions) {
    for (const { address } of dealingsIn(transaction)) addresses.add(address);
  }
  return [...addresses].sort(ascending);
}

export function checkCounterparties(
  transactions: readonly SentTransaction[],
  facts: Facts,
): Checks["counterparties"] {
  // Only the listed are grouped, since a wallet can have hundreds of thousands of counterparties.
  const withListed = transactions.flatMap((transaction) =>
    dealingsIn(transaction).filter(({ address }) => facts.listMatches.has(address)),
  );
  const byAddress = Map.groupBy(withListed, ({ address }) => address);
  const counterpartyCount = counterpartiesOf(transactions).length;
  const listed = [...byAddress].flatMap(([address, dealings]) => {
    const lists = facts.listMatches.get(address);
    return lists === undefined ? [] : [charge(address, lists, dealings)];
  });
  const fundedCount = listed.filter(({ terms }) => terms.receivedFunds).length;
  const points = listed.reduce((left, { severity }) => left - severity, 100);
  const { shown, findingsOmitted } = boundEvidence(listed);
  return {
    score: facts.hasLists ? Math.max(0, points) : null,
    reason: facts.hasLists
      ? explain(counterpartyCount, listed.length, fundedCount)
      : "No address list is configured.",
    counterpartyCount,
    listedCount: listed.length,
    listedFundedCount: fundedCount,
    findingsOmitted,
    findings: inChainOrder(
      shown.map(({ item: { terms }, evidence }) => ({
        kind: "listed-counterparty" as const,
        summary: `${terms.receivedFunds ? "Sent funds to" : "Dealt with"} a listed address.`,
        ...terms,
        ...evidence,
      })),
    ),
  };
}

function charge(address: Address, lists: string[], dealings: readonly Dealing[]) {
  const payments = dealings.filter(({ sentFunds }) => sentFunds);
  const receivedFunds = payments.length > 0;
  return {
    severity: receivedFunds ? COUNTERPARTIES.fundedPenalty : COUNTERPARTIES.otherPenalty,
    transactions: [...new Set([...payments, ...dealings].map(({ transaction }) => transaction))],
    terms: { address, lists, receivedFunds },
  };
}

function explain(total: number, listedCount: number, fundedCount: number): string {
  const all = counted(total, "counterparty", "counterparties");
  if (listedCount === 0) return `No list match among its ${all}.`;
  const funded = fundedCount === 0 ? "none" : fundedCount;
  return `${listedCount} of its ${all} matched a list, and ${funded} of those received funds.`;
}
