import type { Manifest } from "../../protocol/arena/manifest.ts";

/** Template text that the author must replace. An intent that still has any is refused. */
export const PLACEHOLDERS = {
  thesis: "Why this is worth holding, in your own words.",
  declined: "What you refused to hold, and why.",
  blindSpots: "What your method cannot see.",
} as const;

/** Those of release 0.1.0's other templates, which people may have saved. */
export const EARLIER_PLACEHOLDERS = [
  "Why this is held, in at least 20 characters.",
  "Why this is held, with the figures behind it.",
  "What it refused to hold, and why.",
  "What its method cannot see.",
];

/** A thesis file that reaches the floor. Prose is block text, in which YAML keeps every character. */
export function thesisTemplate(
  instrumentIds: readonly string[],
  terms: Pick<Manifest, "participationFloorBps" | "positionCapBps">,
): string[] {
  const weightBps = Math.min(terms.participationFloorBps, terms.positionCapBps);
  const allocations = instrumentIds
    .slice(0, Math.ceil(terms.participationFloorBps / weightBps))
    .flatMap((instrumentId) => [
      `  - instrumentId: "${instrumentId}"`,
      `    weightBps: ${weightBps}`,
      "    thesis: |",
      `      ${PLACEHOLDERS.thesis}`,
    ]);
  return [
    "name: my-agent",
    "allocations:",
    ...allocations,
    "declined: |",
    `  ${PLACEHOLDERS.declined}`,
    "blindSpots: |",
    `  ${PLACEHOLDERS.blindSpots}`,
  ];
}
