import { MINUTE_MS } from "../core/time.ts";
import { type Envelope, FLAGS, type Flag, LETTER_GRADES, type LetterGrade } from "./report.ts";

export interface GateRules {
  /** The worst grade that passes. */
  minGrade?: LetterGrade;
  /** The least `coverage.weightMeasured` that passes, 0 to 100. */
  minCoverage?: number;
  denyFlags?: readonly Flag[];
  /** The longest time since the report was last checked against the chain. */
  maxAgeMs?: number;
}

export interface GateFailure {
  code: "not-rated" | "grade-too-low" | "coverage-too-low" | "flag-denied" | "too-old";
  message: string;
}

export interface GateResult {
  passed: boolean;
  failures: GateFailure[];
}

const FLAGS_FROM_LISTS: readonly Flag[] = [
  "approval-to-flagged-address",
  "flagged-counterparty",
  "funds-sent-to-flagged-address",
];

/**
 * Holds a report against every rule. An unrated wallet never passes. Each comparison asks whether
 * a rule is met, so that a misspelling or a NaN closes the gate rather than opening it.
 */
export function evaluateGate(
  { report, checkedAt }: Pick<Envelope, "report" | "checkedAt">,
  { minGrade, minCoverage, denyFlags = [], maxAgeMs }: GateRules,
  nowMs: number,
): GateResult {
  const { grade, flags, coverage } = report;
  if (grade === "NR") {
    return { passed: false, failures: [{ code: "not-rated", message: report.reason }] };
  }
  const failures: GateFailure[] = [];
  const demand = (isMet: boolean, code: GateFailure["code"], message: string) => {
    if (!isMet) failures.push({ code, message });
  };
  if (minGrade !== undefined) {
    const passing = LETTER_GRADES.slice(0, LETTER_GRADES.indexOf(minGrade) + 1);
    demand(passing.includes(grade), "grade-too-low", `The grade is ${grade}, below ${minGrade}.`);
  }
  if (minCoverage !== undefined) {
    const message = `The coverage is ${coverage.weightMeasured}, below ${minCoverage}.`;
    demand(coverage.weightMeasured >= minCoverage, "coverage-too-low", message);
  }
  for (const flag of new Set(denyFlags)) {
    demand(FLAGS.includes(flag), "flag-denied", `There is no flag named ${flag}.`);
    demand(!flags.includes(flag), "flag-denied", `The report has the flag ${flag}.`);
    if (FLAGS_FROM_LISTS.includes(flag)) {
      const message = `No address list was used, so the flag ${flag} cannot be ruled out.`;
      demand(report.checks.counterparties.score !== null, "flag-denied", message);
    }
  }
  if (maxAgeMs !== undefined) {
    const ageMs = nowMs - Date.parse(checkedAt);
    const message = `The report was last checked ${Math.round(ageMs / MINUTE_MS)} min ago, longer than allowed.`;
    demand(ageMs <= maxAgeMs, "too-old", message);
  }
  return { passed: failures.length === 0, failures };
}
