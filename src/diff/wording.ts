// Every sentence about a snapshot or a change. They describe, and never judge or advise.
import { counted } from "../core/text.ts";
import { DAY_SECONDS, isoDate, SECOND_MS } from "../core/time.ts";
import type {
  ApprovalChange,
  Changes,
  DiffSection,
  NamedAddress,
  SnapshotSummary,
} from "../protocol/diff.ts";
import { transactionsPerDay } from "./compare.ts";
import { ITEMS_SHOWN } from "./method.ts";
import type { Snapshot } from "./snapshot.ts";

export function summarize(snapshot: Snapshot): SnapshotSummary {
  const { transactions, trend, gasUse } = snapshot;
  const withScope = (wanted: string) =>
    snapshot.approvals.filter(({ scope }) => scope === wanted).length;
  // Rounded up to a tenth, so that it is never zero and never an exact time.
  const daysCovered = Math.ceil((10 * snapshot.spanSeconds) / DAY_SECONDS) / 10;
  const perDay = transactionsPerDay(snapshot);
  const summary = [
    `${counted(transactions, "transaction")} in ${counted(daysCovered, "day")} (${figure(perDay)} a day, ${trend})`,
    `${counted(snapshot.contracts.length, "contract")} called`,
    `${counted(snapshot.approvals.length, "approval")} seen`,
    `${gasUse} gas use`,
  ].join(", ");
  return {
    date: isoDate(snapshot.endSeconds * SECOND_MS),
    transactions,
    daysCovered,
    transactionsPerDay: perDay,
    trend,
    gasUse,
    contracts: snapshot.contracts.length,
    approvals: {
      limited: withScope("limited"),
      unlimited: withScope("unlimited"),
      revoked: withScope("revoked"),
    },
    summary,
  };
}

/** A section for each kind of change that there is, with its phrase for the one-line summary. */
export function describeChanges(changes: Changes): (DiffSection & { phrase: string })[] {
  const { newContracts, droppedContracts, approvals, volume } = changes;
  const lists = [
    {
      title: "New contracts",
      phrase: counted(newContracts.length, "new contract"),
      text: `Calls ${counted(newContracts.length, "contract")} that the baseline does not have.`,
      ...firstOf(newContracts.map(label)),
    },
    {
      title: "Contracts no longer called",
      phrase: `${counted(droppedContracts.length, "contract")} no longer called`,
      text: `No longer calls ${counted(droppedContracts.length, "contract")} that the baseline has.`,
      ...firstOf(droppedContracts.map(label)),
    },
    {
      title: "Approvals",
      phrase: counted(approvals.length, "approval change"),
      text: `${counted(approvals.length, "approval")} changed in scope: ${tally(approvals)}.`,
      ...firstOf(approvals.map(describeApproval)),
    },
  ].filter((section) => section.items.length > 0);
  return volume === null ? lists : [...lists, describeVolume(volume)];
}

function describeVolume({ fromPerDay, toPerDay, percent }: NonNullable<Changes["volume"]>) {
  const move = `${percent > 0 ? "up" : "down"} ${figure(Math.abs(percent))}%`;
  return {
    title: "Volume",
    phrase: `daily volume ${move}`,
    text: `Transactions a day went from ${figure(fromPerDay)} to ${figure(toPerDay)}, ${move}.`,
    items: [],
    more: 0,
  };
}

function describeApproval({ change, token, spender, from, to }: ApprovalChange): string {
  const scopes = {
    new: `New, ${to}`,
    widened: `Widened from ${from} to ${to}`,
    narrowed: `Narrowed from ${from} to ${to}`,
    revoked: "Revoked",
  };
  return `${scopes[change]}: ${label(token)} for ${label(spender)}`;
}

function tally(approvals: readonly ApprovalChange[]): string {
  const byChange = [...Map.groupBy(approvals, (approval) => approval.change)];
  return byChange.map(([change, each]) => `${figure(each.length)} ${change}`).join(", ");
}

function firstOf(items: string[]) {
  return { items: items.slice(0, ITEMS_SHOWN), more: Math.max(0, items.length - ITEMS_SHOWN) };
}

function label({ address, name }: NamedAddress): string {
  return name ?? address;
}

function figure(value: number): string {
  return value.toLocaleString("en-US");
}
