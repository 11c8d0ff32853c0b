import { defined } from "../../../core/errors.ts";
import { sum } from "../../../core/integer-math.ts";
import { ratio, round } from "../../../core/ratio.ts";
import { FLAGS, type Flag, LETTER_GRADES, type LetterGrade } from "../../../protocol/report.ts";
import { CHECK_NAMES, type CheckName, type Checks } from "../../../protocol/report-checks.ts";
import { CAPS, GRADE_FLOORS, WEIGHTS } from "./constants.ts";

type Scores = Record<CheckName, { score: number | null }>;

const IS_RAISED: Partial<Record<Flag, (checks: Checks) => boolean>> = {
  "approval-to-flagged-address": ({ approvals }) =>
    approvals.findings.some(({ spenderKind }) => spenderKind === "listed"),
  "flagged-counterparty": ({ counterparties }) => counterparties.listedCount > 0,
  "funds-sent-to-flagged-address": ({ counterparties }) => counterparties.listedFundedCount > 0,
  sandwiched: ({ swaps }) => swaps.findings.some(({ kind }) => kind === "sandwich"),
  "sudden-pattern-shift": ({ consistency }) => consistency.shift,
};

export function flagsOf(checks: Checks): Flag[] {
  return FLAGS.filter((flag) => IS_RAISED[flag]?.(checks));
}

export function weightMeasured(checks: Scores): number {
  return sum(CHECK_NAMES.map((name) => (checks[name].score === null ? 0 : WEIGHTS[name])));
}

/** The weighted mean of the checks that have a score, held under the caps of its flags. */
export function combineScores(checks: Scores, flags: readonly Flag[]) {
  const weighted = sum(CHECK_NAMES.map((name) => WEIGHTS[name] * (checks[name].score ?? 0)));
  const uncappedScore = round(ratio(weighted, weightMeasured(checks)));
  const caps = flags.filter((flag) => flag in CAPS);
  const score = Math.min(uncappedScore, ...caps.map((flag) => defined(CAPS[flag])));
  return { score, grade: gradeOf(score), uncappedScore, caps };
}

function gradeOf(score: number): LetterGrade {
  return defined(LETTER_GRADES.find((grade) => score >= GRADE_FLOORS[grade]));
}
