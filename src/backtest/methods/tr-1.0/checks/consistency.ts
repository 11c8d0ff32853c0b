import { sum } from "../../../../core/integer-math.ts";
import * as exact from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import { DAY_SECONDS, SECOND_MS } from "../../../../core/time.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Checks, Finding } from "../../../../protocol/report-checks.ts";
import { CONSISTENCY } from "../constants.ts";
import { measureSignals, type Signals } from "./consistency-signals.ts";
import { evidenceOf, inChainOrder } from "./evidence.ts";
import type { Facts } from "./facts.ts";

const TOO_FEW: Checks["consistency"] = {
  score: null,
  reason: `Comparing its newest transactions with the rest needs at least ${CONSISTENCY.minTransactions}.`,
  recentCount: 0,
  noveltyToBps: null,
  noveltySelectorBps: null,
  earlierMedianGapMs: null,
  recentMedianGapMs: null,
  rhythmChanged: false,
  dormantWake: false,
  sweep: false,
  shift: false,
  findings: [],
};

export function checkConsistency(
  transactions: readonly SentTransaction[],
  facts: Facts,
): Checks["consistency"] {
  if (transactions.length < CONSISTENCY.minTransactions) return TOO_FEW;

  const signals = measureSignals(transactions, facts);
  const { recent, rhythmChanged } = signals;
  const noveltyTo = exact.ratio(signals.toUnseenAddress.length, recent.length);
  const noveltySelector = exact.ratio(signals.withUnseenSelector.length, recent.length);
  const dormantWake = signals.wakes.length > 0;
  const sweep = signals.sweeps.length > 0;
  const shift =
    exact.atLeast(noveltyTo, exact.fromBps(CONSISTENCY.shiftNoveltyToBps)) &&
    exact.atLeast(noveltySelector, exact.fromBps(CONSISTENCY.shiftNoveltySelectorBps)) &&
    (rhythmChanged || dormantWake || sweep);

  const noveltyPenalty = exact.add(
    exact.times(noveltyTo, CONSISTENCY.noveltyToPenalty),
    exact.times(noveltySelector, CONSISTENCY.noveltySelectorPenalty),
  );
  const signalPenalty = sum([
    rhythmChanged ? CONSISTENCY.rhythmPenalty : 0,
    dormantWake ? CONSISTENCY.dormantWakePenalty : 0,
    sweep ? CONSISTENCY.sweepPenalty : 0,
  ]);
  return {
    score: exact.round(exact.pointsAfter(exact.add(noveltyPenalty, exact.ratio(signalPenalty)))),
    reason: explain(signals, shift),
    recentCount: recent.length,
    noveltyToBps: exact.toBps(noveltyTo),
    noveltySelectorBps: exact.toBps(noveltySelector),
    earlierMedianGapMs: exact.round(exact.times(signals.earlierGap, SECOND_MS)),
    recentMedianGapMs: exact.round(exact.times(signals.recentGap, SECOND_MS)),
    rhythmChanged,
    dormantWake,
    sweep,
    shift,
    findings: inChainOrder([...patternFindings(signals), ...singleFindings(signals)]),
  };
}

function patternFindings(signals: Signals): Finding<"consistency">[] {
  const { recent, toUnseenAddress, withUnseenSelector } = signals;
  const ofRecent = `of the newest ${recent.length} transactions`;
  const pace = exact.atLeast(signals.recentGap, signals.earlierGap) ? "slower" : "faster";
  const patterns = [
    {
      kind: "new-destinations",
      summary: `${toUnseenAddress.length} ${ofRecent} went to an address not seen before.`,
      transactions: toUnseenAddress,
    },
    {
      kind: "new-selectors",
      summary: `${withUnseenSelector.length} ${ofRecent} made a kind of call not seen before.`,
      transactions: withUnseenSelector,
    },
    {
      kind: "rhythm-change",
      summary: `The pace ${ofRecent} is ${exact.asMultiple(signals.paceChange)} ${pace} than before.`,
      transactions: signals.rhythmChanged ? recent : [],
    },
  ] as const;
  return patterns
    .filter(({ transactions }) => transactions.length > 0)
    .map(({ kind, summary, transactions }) => ({ kind, summary, ...evidenceOf(transactions) }));
}

function singleFindings({ wakes, sweeps }: Signals): Finding<"consistency">[] {
  const most = exact.asPercent(exact.fromBps(CONSISTENCY.sweepShareBps));
  return [
    ...wakes.map(({ transaction, idleSeconds }) => ({
      kind: "dormant-wake" as const,
      summary: `Sent after ${counted(Math.floor(idleSeconds / DAY_SECONDS), "idle day")}.`,
      idleSeconds,
      ...evidenceOf([transaction]),
    })),
    ...sweeps.map(({ transaction, balanceWei }) => ({
      kind: "sweep" as const,
      summary: `Sent ${most} or more of its ETH to an address not seen before.`,
      valueWei: transaction.valueWei,
      balanceWei: String(balanceWei),
      ...evidenceOf([transaction]),
    })),
  ];
}

function explain(signals: Signals, shift: boolean): string {
  const newest = `Its newest ${signals.recent.length} transactions`;
  const changes = [
    signals.toUnseenAddress.length > 0 && "new addresses",
    signals.withUnseenSelector.length > 0 && "new kinds of call",
    signals.rhythmChanged && "a new pace",
    signals.wakes.length > 0 && "a long pause",
    signals.sweeps.length > 0 && "a sweep of its ETH",
  ].filter((change) => change !== false);
  if (changes.length === 0) return `${newest} look like the earlier ones.`;
  const caution = shift ? " This is a signal that the key or the agent may have changed." : "";
  return `${newest} show ${changes.join(", ")}.${caution}`;
}
