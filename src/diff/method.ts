import { DAY_SECONDS, MINUTE_MS } from "../core/time.ts";

/** Snapshots are compared across releases, so a change to how one is made needs a new version. */
export const SNAPSHOT_VERSION = 1;

export const WINDOW_SECONDS = 30 * DAY_SECONDS;
export const MAX_TRANSACTIONS = 1000;
export const STEADY_WITHIN_PERCENT = 10;
export const LOW_GAS_UP_TO = 100_000;
export const MEDIUM_GAS_UP_TO = 500_000;

/** Fewer than this make no baseline, and no comparison. */
export const MIN_TRANSACTIONS = 10;
export const VOLUME_CHANGE_OVER_PERCENT = 50;
export const OLD_BASELINE_MONTHS = 12;
export const ITEMS_SHOWN = 10;

/** A check this recent is answered again, without reading the chain. */
export const CHECK_REUSED_FOR_MS = MINUTE_MS;
