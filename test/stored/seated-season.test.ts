// A season with `seating`: the second step of the object's schema, and bundle format 2.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createSeasonEngine } from "../../src/arena/season/engine.ts";
import { verifySeason } from "../../src/arena/verify/verify-season.ts";
import { testAgent } from "../support/intents.ts";
import { memorySql, startSeason } from "../support/season.ts";

const stored = JSON.parse(
  gunzipSync(readFileSync(join(import.meta.dirname, "seated-season.json.gz"))).toString(),
);
const verifies = async (bundle) => (await verifySeason([Buffer.from(bundle)])).ok;

test("its bundle verifies", async () => {
  expect(stored.bundle).toContain("trackrecord-season-bundle-2");
  expect(await verifies(stored.bundle)).toBe(true);
});

test("its storage opens with its limits, links, bars and hidden text, and plays on", async () => {
  const sql = memorySql();
  for (const statement of stored.schema) sql.query(statement);
  for (const [table, rows] of Object.entries(stored.rows)) {
    for (const values of rows.map(Object.values)) {
      sql.query(`insert into ${table} values (${values.map(() => "?")})`, ...values);
    }
  }
  const season = await startSeason({ prices: { A: { 2: 110 } } });
  season.engine = createSeasonEngine(sql, season.host);
  season.setClock(2, "22:30");
  const send = (name, client) => season.send(testAgent(name), { C: 3000 }, { sequence: 2 }, client);

  expect(JSON.parse(await season.bundle())).toEqual(JSON.parse(stored.bundle));
  expect((await send("third", "192.0.2.1")).detail).toContain("takes 2 new keys");
  expect((await send("spammer")).detail).toContain("barred this key: Spam");
  await send("rude");
  await season.advanceTo(6);
  expect(season.entry(testAgent("rude")).name).toBe("[hidden by the operator]");
  expect(season.engine.leaderboard({ limit: 9, linked: "true" }).items).toMatchObject([
    { name: "linked", scoreBps: 225 },
  ]);
  expect(await verifies(await season.bundle())).toBe(true);
});
