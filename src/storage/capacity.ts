import { sql } from "drizzle-orm";
import type { Database } from "./database.ts";

export const CAPACITY_BYTES = 10 * 1000 ** 3;
const NEARLY_FULL_SHARE = 0.8;

export function describeStorage(usedBytes: number) {
  return {
    usedBytes,
    usedPercent: Math.floor((100 * usedBytes) / CAPACITY_BYTES),
    isNearlyFull: usedBytes >= NEARLY_FULL_SHARE * CAPACITY_BYTES,
  };
}

export async function readStorage(db: Database) {
  const { meta } = await db.run(sql`select 1`);
  return describeStorage(meta.size_after);
}
