export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const DAY_SECONDS = DAY_MS / SECOND_MS;

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString();
}

/** The UTC day, as `2027-01-04`. */
export function isoDate(epochMs: number): string {
  return isoTime(epochMs).slice(0, 10);
}
