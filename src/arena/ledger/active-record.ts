/** What a ranking needs to know of the path of A, an entry's profit less its shadow's. */
export interface ActiveRecord {
  activeCents: number;
  peakCents: number;
  /** The largest fall of A from a peak to a later trough. */
  fallCents: number;
}

/** A starts at zero, so a loss on the first day is already a fall. */
export const EMPTY_RECORD: ActiveRecord = { activeCents: 0, peakCents: 0, fallCents: 0 };

export function extendRecord(record: ActiveRecord, activeCents: number): ActiveRecord {
  const peakCents = Math.max(record.peakCents, activeCents);
  return { activeCents, peakCents, fallCents: Math.max(record.fallCents, peakCents - activeCents) };
}
