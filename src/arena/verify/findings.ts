import { findDifferences, showValue } from "../../core/differences.ts";

const CHECK_NAMES = [
  "format",
  "manifest",
  "log",
  "signatures",
  "compliance",
  "control",
  "closes",
  "marks",
  "ranking",
  "receipts",
  "chain",
  "heads",
] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

export interface Check {
  /** `unproven` means that no fault was found, but some of the evidence was missing. */
  status: "passed" | "unproven" | "failed" | "skipped";
  /** What was checked, or why it was not. */
  detail: string;
  faults: string[];
  gaps: string[];
  /** How many faults and gaps the two lists leave out. */
  unlisted: number;
}

/** One wrong close makes every mark after it wrong, so the lists are bounded. */
const MOST_LISTED = 100;
const DIFFERENCES_NAMED = 3;

/** A fault after which nothing more of the bundle can be judged. */
export class BundleError extends Error {
  override name = "BundleError";
  readonly check: CheckName;

  constructor(check: CheckName, message: string) {
    super(message);
    this.check = check;
  }
}

export type Findings = ReturnType<typeof createFindings>;

export function createFindings() {
  const notReached = (): Check => ({
    status: "skipped",
    detail: "Not finished, because of a fault that stopped the run.",
    faults: [],
    gaps: [],
    unlisted: 0,
  });
  const checks = Object.fromEntries(CHECK_NAMES.map((name) => [name, notReached()])) as Record<
    CheckName,
    Check
  >;
  const list = (check: Check, lines: string[], line: string) => {
    if (lines.length < MOST_LISTED) lines.push(line);
    else check.unlisted += 1;
  };

  function fault(name: CheckName, line: string): void {
    checks[name].status = "failed";
    list(checks[name], checks[name].faults, line);
  }

  return {
    checks,
    fault,
    gap(name: CheckName, line: string): void {
      if (checks[name].status !== "failed") checks[name].status = "unproven";
      list(checks[name], checks[name].gaps, line);
    },
    /** A fault that names the fields in which the bundle departs from what was worked out. */
    compare(name: CheckName, subject: string, given: unknown, expected: unknown): void {
      if (JSON.stringify(given) === JSON.stringify(expected)) return;
      const clauses = findDifferences("", given, expected)
        .slice(0, DIFFERENCES_NAMED)
        .map(({ field, reported, recomputed }) => {
          const what = field.replace(/^\./, "") || "it";
          return `${what} is ${show(reported)}, and should be ${show(recomputed)}`;
        });
      if (clauses.length > 0) fault(name, `${subject}: ${clauses.join("; ")}.`);
    },
    finish(name: CheckName, detail: string): void {
      if (checks[name].status === "skipped") checks[name].status = "passed";
      checks[name].detail = detail;
    },
    skip(name: CheckName, reason: string): void {
      checks[name].detail = reason;
    },
  };
}

function show(value: unknown): string {
  return value === null ? "nothing" : showValue(value);
}
