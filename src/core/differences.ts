import { isRecord } from "./is-record.ts";
import { counted, shorten } from "./text.ts";

export const VALUE_CHARACTERS = 84;

export interface Difference {
  /** Such as `report.checks.gas.score`. */
  field: string;
  /** Null also stands for a field that is not there. */
  reported: unknown;
  recomputed: unknown;
}

/** Every place where two JSON values differ, as deep as both have the same shape. */
export function findDifferences(
  field: string,
  reported: unknown,
  recomputed: unknown,
): Difference[] {
  if (isRecord(reported) && isRecord(recomputed)) {
    const keys = new Set([...Object.keys(recomputed), ...Object.keys(reported)]);
    const own = (object: Record<string, unknown>, key: string) =>
      Object.hasOwn(object, key) ? object[key] : undefined;
    return [...keys].flatMap((key) =>
      findDifferences(`${field}.${key}`, own(reported, key), own(recomputed, key)),
    );
  }
  if (Array.isArray(reported) && Array.isArray(recomputed)) {
    // With an item added or dropped, every later one would differ too, and hide the cause.
    if (reported.length !== recomputed.length) return [{ field, reported, recomputed }];
    return reported.flatMap((item, index) =>
      findDifferences(`${field}[${index}]`, item, recomputed[index]),
    );
  }
  if (reported === recomputed) return [];
  return [{ field, reported: reported ?? null, recomputed: recomputed ?? null }];
}

/** One side of a difference, short enough for a line. */
export function showValue(value: unknown): string {
  const json = JSON.stringify(value);
  const isLongList = Array.isArray(value) && json.length > VALUE_CHARACTERS;
  return isLongList ? counted(value.length, "item") : shorten(json, VALUE_CHARACTERS);
}
