import {
  APPROVAL_PENALTIES,
  CAPS,
  CONSISTENCY,
  COUNTERPARTIES,
  GAS,
  GRADE_FLOORS,
  LIMITS,
  RELIABILITY,
  SAMPLE_SIZE,
  SWAPS,
  THIN_EVIDENCE_BELOW,
  WEIGHTS,
  WINDOW,
} from "../../backtest/methods/tr-1.0/constants.ts";
import { FLAG_MEANINGS, FLAGS, type Flag, LETTER_GRADES } from "../../protocol/report.ts";
import {
  CHECK_NAMES,
  type CheckName,
  SPENDER_KINDS,
  type SpenderKind,
} from "../../protocol/report-checks.ts";
import { FLAG_LABELS, gradeClass } from "../backtest/grade.tsx";
import { capitalise, percent } from "../format.ts";
import { Bullets, Card } from "../parts/blocks.tsx";
import { type Column, Table } from "../parts/table.tsx";

const times = (ratioBps: number) => `${ratioBps / 10_000}×`;

const CHECKS: Record<CheckName, { question: string; rule: string }> = {
  reliability: {
    question: "Do its transactions succeed?",
    rule: `Each 1% of them that failed costs ${RELIABILITY.failedSharePenalty / 100} points.`,
  },
  gas: {
    question: "Does it waste fees?",
    rule: `The mean of two parts. In one, each 1% of fees spent on failures costs ${GAS.failedFeeSharePenalty / 100} points. The other compares its gas price with its block's median, in a sample of ${SAMPLE_SIZE}: full marks up to ${times(GAS.fullScoreRatioBps)}, falling to none at ${times(GAS.zeroScoreRatioBps)}.`,
  },
  swaps: {
    question: "Does it get a fair price?",
    rule: `Up to ${SAMPLE_SIZE} Uniswap V3 swaps are quoted again in every fee tier, as of one block earlier. A median loss against the best quote of up to ${percent(SWAPS.fullScoreLossBps)} gets full marks, falling to none at ${percent(SWAPS.zeroScoreLossBps)}. It needs ${SWAPS.minReplayed} such swaps.`,
  },
  approvals: {
    question: "Whom does it let spend its tokens?",
    rule: "Each pair of token and spender costs points once, for its worst grant, as in the table below. Revoking the grant halves the cost. It needs one grant.",
  },
  counterparties: {
    question: "Does it deal with addresses on scam or sanctions lists?",
    rule: `A listed address costs ${COUNTERPARTIES.fundedPenalty} points if it received funds, and otherwise ${COUNTERPARTIES.otherPenalty}. Nothing that a stranger sends can count against a wallet.`,
  },
  consistency: {
    question: "Does it still act like itself?",
    rule: `The newest 1 in ${CONSISTENCY.recentShareDivisor} of its transactions are compared with the rest. New addresses cost up to ${CONSISTENCY.noveltyToPenalty} points, and new kinds of call up to ${CONSISTENCY.noveltySelectorPenalty}. A pace ${CONSISTENCY.rhythmFactor}× faster or slower costs ${CONSISTENCY.rhythmPenalty}, waking after over ${CONSISTENCY.dormantDays} idle days ${CONSISTENCY.dormantWakePenalty}, and sending ${percent(CONSISTENCY.sweepShareBps)} of its ETH to a new address ${CONSISTENCY.sweepPenalty}. It needs ${CONSISTENCY.minTransactions} transactions.`,
  },
};

const SPENDERS: Record<SpenderKind, string> = {
  listed: "An address on a list",
  eoa: "An account that is not a contract",
  "unverified-contract": "A contract with no verified source",
  "verified-contract": "A contract verified on Sourcify",
};

const PENALTY_COLUMNS: Column<SpenderKind>[] = [
  { title: "Points lost for approving", cell: (kind) => SPENDERS[kind] },
  { title: "Unlimited", isNumber: true, cell: (kind) => APPROVAL_PENALTIES[kind].unlimited },
  { title: "Limited", isNumber: true, cell: (kind) => APPROVAL_PENALTIES[kind].limited },
];

const FLAG_COLUMNS: Column<Flag>[] = [
  {
    title: "Flag",
    cell: (flag) => (
      <>
        <strong>{FLAG_LABELS[flag]}.</strong> {FLAG_MEANINGS[flag]}
      </>
    ),
  },
  { title: "Cap", isNumber: true, cell: (flag) => CAPS[flag] ?? "None" },
];

export function BacktestMethod() {
  return (
    <>
      <Card title="Backtest: the six checks" id="backtest">
        <p>
          A report reads what a wallet sent in the last {WINDOW.days} days, up to its newest{" "}
          {WINDOW.maxTransactions} transactions. If any of them cannot be read, no report is made. A
          contract wallet, or one with under {WINDOW.minTransactions} transactions, is not rated.
          Each check starts from 100 points.
        </p>
        <ul>
          {CHECK_NAMES.map((name) => (
            <li class="finding">
              <div class="card-head">
                <h3>
                  {capitalise(name)}. <span class="muted">{CHECKS[name].question}</span>
                </h3>
                <span class="card-aside">Weight {WEIGHTS[name]}%</span>
              </div>
              <p>{CHECKS[name].rule}</p>
            </li>
          ))}
        </ul>
        <Table label="Approval penalties" columns={PENALTY_COLUMNS} rows={SPENDER_KINDS} />
      </Card>
      <Card title="From checks to a grade">
        <p>
          The score is the weighted mean of the checks that had something to measure. Their weight
          stands beside every grade, and under {THIN_EVIDENCE_BELOW}% is marked as thin evidence.
          Some flags then cap the score.
        </p>
        <p class="tags">
          {LETTER_GRADES.map((grade) => (
            <span class={`chip ${gradeClass(grade)}`}>
              <b>{grade}</b> from {GRADE_FLOORS[grade]}
            </span>
          ))}
        </p>
        <Table label="Flags and their caps" columns={FLAG_COLUMNS} rows={FLAGS} />
      </Card>
      <Card title="What a grade cannot tell you">
        <Bullets items={LIMITS} />
      </Card>
    </>
  );
}
