import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import {
  createD1Checkpoints,
  evictHistoryCache,
  historyCacheBytes,
} from "../../src/jobs/history-cache.ts";
import { startDatabase } from "../support/database.ts";
import { testRuntime } from "../support/runtime.ts";

const runtime = testRuntime();
const keyOf = (digit) => ({ chainId: 8453, wallet: `0x${String(digit).repeat(40)}` });
const entryOf = (...points) => ({ points, uses: [], frames: [] });

let database;
let cache;

beforeAll(async () => {
  database = await startDatabase();
  cache = createD1Checkpoints(database.db, runtime);
});
beforeEach(() => database.d1.exec("delete from history_cache"));
afterAll(() => database?.stop());

test("an entry too large for one row comes back whole", async () => {
  const large = entryOf(randomBytes(2_000_000).toString("hex"));
  await cache.update(keyOf(1), () => large);
  const sizes = "select count(*) as parts, max(length(data)) as largest from history_cache";
  const { parts, largest } = await database.d1.prepare(sizes).first();

  expect(parts).toBeGreaterThan(1);
  expect(largest).toBeLessThan(2_000_000);
  expect(await cache.load(keyOf(1))).toEqual(large);
});

test("two saves at once both count", async () => {
  const add = (point) => cache.update(keyOf(1), (now) => entryOf(...(now?.points ?? []), point));
  await Promise.all([add("a"), add("b")]);
  expect((await cache.load(keyOf(1))).points.sort()).toEqual(["a", "b"]);
});

test.each([
  ["damaged", "update history_cache set data = substr(data, 1, 20)"],
  ["of another version", "update history_cache set version = version + 1"],
])("an entry that is %s is ignored, and can be replaced", async (_, statement) => {
  await cache.update(keyOf(1), () => entryOf("old"));
  await database.d1.exec(statement);
  expect(await cache.load(keyOf(1))).toBeUndefined();
  await cache.update(keyOf(1), () => entryOf("new"));
  expect(await cache.load(keyOf(1))).toEqual(entryOf("new"));
});

test("over its budget, the cache drops the wallets used longest ago", async () => {
  for (const digit of [1, 2, 3, 1]) {
    runtime.nowMs += 1;
    await cache.update(keyOf(digit), () => entryOf("the same size"));
  }
  const bytes = await historyCacheBytes(database.db);

  expect(await evictHistoryCache(database.db, bytes)).toBe(0);
  expect(await evictHistoryCache(database.db, bytes - 1)).toBe(1);
  const kept = await Promise.all([1, 2, 3].map((digit) => cache.load(keyOf(digit))));
  expect(kept.map(Boolean)).toEqual([true, false, true]);
  expect(await historyCacheBytes(database.db)).toBe((2 * bytes) / 3);
});
