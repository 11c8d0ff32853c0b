const listFormat = new Intl.ListFormat("en-GB");

/** `12.3%`, from 0.123. */
export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

/** `+12.3%` or `-4.0%`. */
export function signedPercent(share: number): string {
  return `${share > 0 ? "+" : ""}${percent(share)}`;
}

export function listOf(items: readonly string[]): string {
  return listFormat.format(items);
}

/** `reason: A (figure) and B (figure).`, or nothing when there is nobody to name. */
export function nameEach<T extends { instrumentId: string }>(
  reason: string,
  items: readonly T[],
  figure: (item: T) => string,
): string[] {
  if (items.length === 0) return [];
  return [`${reason}: ${listOf(items.map((item) => `${item.instrumentId} (${figure(item)})`))}.`];
}

/** The sentences as one paragraph, or `otherwise` when there are none. */
export function paragraph(sentences: readonly string[], otherwise: string): string {
  return sentences.length === 0 ? otherwise : sentences.join(" ");
}
