import { HOUR_MS, MINUTE_MS } from "../core/time.ts";
import { SCOPES, type Scope } from "../protocol/actions.ts";
import { type GradeSummary, type LookupItem, summariseGrade } from "../protocol/lookup.ts";
import {
  type Envelope,
  FLAGS,
  type Flag,
  LETTER_GRADES,
  type LetterGrade,
} from "../protocol/report.ts";

export interface GateRules {
  /** The worst grade that passes. */
  minGrade?: LetterGrade;
  /** The least `coverage.weightMeasured` that passes, 0 to 100. */
  minCoverage?: number;
  denyFlags?: readonly Flag[];
  /** Flags that neither this report nor any earlier one on the server may have. */
  denyEarlierFlags?: readonly Flag[];
  /** The narrowest scope that passes: `sent`, then `logs`, then `all`. */
  requireScope?: Scope;
  /** The longest time since the report was last checked against the chain. */
  maxAgeMs?: number;
}

const RULE_NAMES = [
  "minGrade",
  "minCoverage",
  "denyFlags",
  "denyEarlierFlags",
  "requireScope",
  "maxAgeMs",
] as const satisfies (keyof GateRules)[];

/** As long as a server itself calls a report fresh. */
export const DEFAULT_MAX_AGE_MS = 48 * HOUR_MS;

export interface GateFailure {
  code:
    | "not-rated"
    | "grade-too-low"
    | "coverage-too-low"
    | "flag-denied"
    | "earlier-flag-denied"
    | "scope-too-narrow"
    | "too-old";
  message: string;
}

export interface GateResult {
  passed: boolean;
  failures: GateFailure[];
}

/** One row of a screened list. */
export interface ScreenedItem extends LookupItem {
  /** Null when no rule was given. A row without a rated report never passes. */
  passed: boolean | null;
  failures: { code: GateFailure["code"] | LookupItem["status"]; message: string }[];
}

const FLAGS_FROM_LISTS: readonly Flag[] = [
  "approval-to-flagged-address",
  "delegated-to-flagged-address",
  "flagged-counterparty",
  "funds-sent-to-flagged-address",
  "wallet-listed",
];

const FLAGS_OF_FIRST_METHOD: readonly Flag[] = [
  "approval-to-flagged-address",
  "flagged-counterparty",
  "funds-sent-to-flagged-address",
  "sandwiched",
  "sudden-pattern-shift",
];

export function hasRule(rules: GateRules): boolean {
  return RULE_NAMES.some((name) => rules[name] !== undefined);
}

/** A misspelt rule would be ignored, and let every wallet through. Returns the error message. */
export function findMisspeltRule(options: GateRules, otherOptions: readonly string[]) {
  const known: readonly string[] = [...RULE_NAMES, ...otherOptions];
  const { denyFlags = [], denyEarlierFlags = [], requireScope } = options;
  const flags = [denyFlags, denyEarlierFlags].flat();
  const misspelt = [
    ...Object.keys(options).filter((name) => !known.includes(name)),
    ...flags.filter((flag) => !FLAGS.includes(flag)),
    ...(requireScope === undefined || SCOPES.includes(requireScope) ? [] : [requireScope]),
  ];
  return misspelt.length === 0 ? undefined : `"${misspelt[0]}" is no rule, flag or scope.`;
}

export function evaluateGate(envelope: Envelope, rules: GateRules, nowMs: number): GateResult {
  return evaluateSummary(summariseGrade(envelope), rules, nowMs);
}

export function screenItem(item: LookupItem, rules: GateRules, nowMs: number): ScreenedItem {
  if (!hasRule(rules)) return { ...item, passed: null, failures: [] };
  if (item.summary === null) {
    return {
      ...item,
      passed: false,
      failures: [{ code: item.status, message: item.detail ?? "" }],
    };
  }
  const maxAgeMs = rules.maxAgeMs ?? DEFAULT_MAX_AGE_MS;
  return { ...item, ...evaluateSummary(item.summary, { ...rules, maxAgeMs }, nowMs) };
}

/**
 * Checks a report against every rule. An unrated wallet never passes. Each comparison asks whether
 * a rule is met, so that a misspelling or a NaN fails the gate.
 */
function evaluateSummary(summary: GradeSummary, rules: GateRules, nowMs: number): GateResult {
  const { grade, weightMeasured, scope, earlierFlags } = summary;
  const {
    minGrade,
    minCoverage,
    denyFlags = [],
    denyEarlierFlags = [],
    requireScope,
    maxAgeMs,
  } = rules;
  if (grade === "NR") {
    return { passed: false, failures: [{ code: "not-rated", message: summary.reason }] };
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
    const message = `The coverage is ${weightMeasured}, below ${minCoverage}.`;
    demand(weightMeasured >= minCoverage, "coverage-too-low", message);
  }
  if (requireScope !== undefined) {
    const met = SCOPES.slice(0, SCOPES.indexOf(scope) + 1);
    const message = `The report's scope is ${scope}, narrower than ${requireScope}.`;
    demand(met.includes(requireScope), "scope-too-narrow", message);
  }
  for (const flag of new Set([...denyFlags, ...denyEarlierFlags])) {
    const message = whyNotRuledOut(summary, flag);
    if (message !== undefined) failures.push({ code: "flag-denied", message });
  }
  for (const flag of new Set(denyEarlierFlags)) {
    const message = earlierFlags
      ? `An earlier report had the flag ${flag}.`
      : `Only a server has earlier reports, so an earlier ${flag} cannot be ruled out.`;
    demand(earlierFlags?.includes(flag) === false, "earlier-flag-denied", message);
  }
  if (maxAgeMs !== undefined) {
    const ageMs = nowMs - Date.parse(summary.checkedAt);
    const message = `The report was last checked ${Math.round(ageMs / MINUTE_MS)} min ago, longer than allowed.`;
    demand(ageMs <= maxAgeMs, "too-old", message);
  }
  return { passed: failures.length === 0, failures };
}

/** Why the report could not have raised this flag, in which case its absence proves nothing. */
function whyNotRuledOut(summary: GradeSummary, flag: Flag): string | undefined {
  if (!FLAGS.includes(flag)) return `There is no flag named ${flag}.`;
  if (summary.flags.includes(flag)) return `The report has the flag ${flag}.`;
  if (summary.methodVersion === "tr-1.0" && !FLAGS_OF_FIRST_METHOD.includes(flag)) {
    return `Method tr-1.0 does not look for ${flag}, so it cannot be ruled out.`;
  }
  if (FLAGS_FROM_LISTS.includes(flag) && !summary.usedLists) {
    return `No address list was used, so the flag ${flag} cannot be ruled out.`;
  }
  return undefined;
}
