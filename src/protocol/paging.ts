import * as z from "zod";
import { REQUEST_LIMITS } from "./limits.ts";
import { refuse } from "./problem.ts";

/** Spread into a list route's query. */
export const pageQuery = {
  limit: z.coerce.number<number>().int().min(1).max(REQUEST_LIMITS.pageSize).default(25),
  cursor: z.string().max(512).optional().meta({ description: "`nextCursor` of the page before" }),
};

export interface PageRequest {
  limit: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export const ignoredParametersSchema = z.array(z.string()).optional().meta({
  description: "Query parameters that had no effect: unknown ones, and repeats after the first",
});

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    nextCursor: z.string().nullable(),
    ignoredParameters: ignoredParametersSchema,
  });
}

/** Makes a page from `limit + 1` rows. The extra row only shows that there is more. */
export function toPage<Row, Item>(
  rows: readonly Row[],
  limit: number,
  view: { item(row: Row): Item; position(row: Row): unknown },
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).map(view.item),
    nextCursor: last === undefined ? null : encodeCursor(view.position(last)),
  };
}

/** A position is ASCII JSON: numbers, ids and hashes. */
export function encodeCursor(position: unknown): string {
  return btoa(JSON.stringify(position))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");
}

export function decodeCursor<Position>(
  schema: z.ZodType<Position>,
  cursor: string | undefined,
): Position | undefined {
  if (!cursor) return undefined;
  try {
    return schema.parse(JSON.parse(atob(cursor.replaceAll("-", "+").replaceAll("_", "/"))));
  } catch {
    const message = "This cursor is not from this list. Use its nextCursor, or leave it out.";
    return refuse("malformed", message, { errors: [{ field: "cursor", message }] });
  }
}
