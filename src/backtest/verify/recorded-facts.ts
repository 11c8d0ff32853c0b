import type { Address } from "../../protocol/address.ts";
import type { Report } from "../../protocol/report.ts";
import type { GradingSources } from "../grade-wallet.ts";
import { type AddressLists, createMemoryContractCache } from "../ports.ts";

/** A list match or a Sourcify status that is not today what the report says it was. */
export interface ChangedFact {
  source: "lists" | "sourcify";
  /** Null when the change is that there are lists at all, or none. */
  address: Address | null;
  reported: string;
  now: string;
}

// Reports of tr-1.0 have no `outsideFacts`, and show the same in their findings.
const usedLists = ({ outsideFacts, checks }: Report) =>
  outsideFacts?.usedLists ?? checks.counterparties.score !== null;

function listMatchesIn({ outsideFacts, checks }: Report): Map<Address, string[]> {
  if (outsideFacts)
    return new Map(outsideFacts.listed.map(({ address, lists }) => [address, lists]));
  const listedSpenders = checks.approvals.findings.filter(({ lists }) => lists.length > 0);
  return new Map([
    ...listedSpenders.map(({ spender, lists }) => [spender, lists] as const),
    ...checks.counterparties.findings.map(({ address, lists }) => [address, lists] as const),
  ]);
}

function verificationIn({ outsideFacts, checks }: Report): Map<Address, boolean> {
  if (outsideFacts)
    return new Map(outsideFacts.contracts.map(({ address, verified }) => [address, verified]));
  const contracts = checks.approvals.findings.filter(({ spenderKind }) =>
    spenderKind.endsWith("-contract"),
  );
  return new Map(
    contracts.map(({ spender, spenderKind }) => [spender, spenderKind === "verified-contract"]),
  );
}

/** The same chain, with the lists and Sourcify answering as the report says that they did. */
export function withRecordedFacts(sources: GradingSources, report: Report): GradingSources {
  const verification = verificationIn(report);
  return {
    ...sources,
    lists: recordedLists(sources.lists, report),
    contracts: createMemoryContractCache(),
    checkVerification: async (chainId, address) =>
      verification.get(address) ?? sources.checkVerification(chainId, address),
  };
}

function recordedLists(today: AddressLists, report: Report): AddressLists {
  const recorded = listMatchesIn(report);
  const isWhole =
    (report.outsideFacts?.listedOmitted ?? report.checks.counterparties.findingsOmitted) === 0;
  // A report names only the lists that matched. Grading needs to know only that lists were used, so
  // one placeholder will do.
  const unnamed = { name: "recorded", version: report.txDigest, addressCount: 0, badRowCount: 0 };
  return {
    versions: async () => (usedLists(report) ? [unnamed] : []),
    async match(addresses) {
      const known = new Map([...(isWhole ? [] : await today.match(addresses)), ...recorded]);
      const asked = new Set(addresses);
      return new Map([...known].filter(([address]) => asked.has(address)));
    },
  };
}

export function findChangedFacts(reported: Report, current: Report): ChangedFact[] {
  return [...listChanges(reported, current), ...sourcifyChanges(reported, current)];
}

function listChanges(reported: Report, current: Report): ChangedFact[] {
  if (usedLists(reported) !== usedLists(current)) {
    const inUse = (report: Report) => (usedLists(report) ? "lists in use" : "no list in use");
    return [{ source: "lists", address: null, reported: inUse(reported), now: inUse(current) }];
  }
  const [before, after] = [listMatchesIn(reported), listMatchesIn(current)];
  const describe = (names?: string[]) => (names ? `on ${names.join(", ")}` : "on no list");
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((address) => ({
      source: "lists" as const,
      address,
      reported: describe(before.get(address)),
      now: describe(after.get(address)),
    }))
    .filter(({ reported, now }) => reported !== now);
}

function sourcifyChanges(reported: Report, current: Report): ChangedFact[] {
  const today = verificationIn(current);
  const describe = (verified: boolean) => (verified ? "verified" : "not verified");
  return [...verificationIn(reported)]
    .filter(([address, verified]) => today.get(address) === !verified)
    .map(([address, verified]) => ({
      source: "sourcify",
      address,
      reported: describe(verified),
      now: describe(!verified),
    }));
}
