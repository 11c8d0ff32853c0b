import { findDifferences } from "../../src/core/differences.ts";
import { shorten } from "../../src/core/text.ts";
import type { Outcome } from "./outcome.ts";

const VALUE_CHARACTERS = 100;

/** Every way in which a run falls short of the clean one. */
export function compareOutcomes(outcome: Outcome, clean: Outcome): string[] {
  const show = (value: unknown) => shorten(JSON.stringify(value), VALUE_CHARACTERS);
  const differences = findDifferences("", outcome.state, clean.state).map(
    ({ field, reported, recomputed }) =>
      `${field.slice(1)} is ${show(reported)}, and in the clean run ${show(recomputed)}.`,
  );
  const strays = outcome.published
    .filter((hash) => !clean.published.includes(hash))
    .map((hash) => `Report ${hash} was published, and never in the clean run.`);
  return [...outcome.faults, ...strays, ...differences];
}

/** Where a second run of a seed first leaves the first. Empty when it replayed exactly. */
export function compareTraces(first: readonly string[], second: readonly string[]): string[] {
  const longer = first.length > second.length ? first : second;
  const index = longer.findIndex((_, at) => first[at] !== second[at]);
  if (index === -1) return [];
  const [was, is] = [first, second].map((trace) => trace[index] ?? "nothing");
  return [`Line ${index + 1} of the trace is "${was}", and in the replay "${is}".`];
}
