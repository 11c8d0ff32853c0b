import { GRADE_FLOORS } from "../../backtest/methods/tr-1.0/constants.ts";
import type { ReportSummary } from "../../protocol/backtest.ts";
import { FLAG_MEANINGS, type Flag, type Grade, LETTER_GRADES } from "../../protocol/report.ts";

export const FLAG_LABELS: Record<Flag, string> = {
  "wallet-listed": "Wallet is listed",
  "delegated-to-flagged-address": "Delegated to a listed contract",
  "ruinous-trade": "Ruinous trade",
  "balance-swept": "Balance swept",
  "approval-to-flagged-address": "Approved a listed address",
  "flagged-counterparty": "Listed counterparty",
  "funds-sent-to-flagged-address": "Paid a listed address",
  sandwiched: "Sandwiched",
  "sudden-pattern-shift": "Pattern shift",
};

export function gradeClass(grade: Grade): string {
  return `grade-${grade.toLowerCase()}`;
}

/** A check's score takes the colour of the grade that it would be. */
export function scoreClass(score: number | null): string {
  const grade = LETTER_GRADES.find((each) => score !== null && score >= GRADE_FLOORS[each]);
  return gradeClass(grade ?? "NR");
}

interface GradeChipProps {
  report: Pick<ReportSummary, "grade" | "score" | "weightMeasured" | "thinEvidence">;
  withCoverage?: boolean;
}

export function GradeChip({ report, withCoverage }: GradeChipProps) {
  return (
    <span class="graded">
      {withCoverage && report.score !== null && (
        <span class="note">
          {report.weightMeasured}% measured{report.thinEvidence && ", thin"}
        </span>
      )}{" "}
      <span class={`chip ${gradeClass(report.grade)}`}>
        <b>{report.grade}</b> {report.score}
      </span>
    </span>
  );
}

export function FlagTags({ flags }: { flags: readonly Flag[] }) {
  return (
    <span class="tags">
      {flags.map((flag) => (
        <span class="tag bad" title={FLAG_MEANINGS[flag]}>
          {FLAG_LABELS[flag]}
        </span>
      ))}
    </span>
  );
}
