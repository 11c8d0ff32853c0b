import { DatabaseSync } from "node:sqlite";
import { scriptedMarket, scriptedUniverse } from "../../devnet/scripted-market.ts";
import { getSeasonBundle } from "../../src/api/arena/seasons.ts";
import { announceSeason } from "../../src/arena/announce.ts";
import { arenaKeys } from "../../src/arena/keys.ts";
import { addDays } from "../../src/arena/rules/calendar.ts";
import { readSubmission } from "../../src/arena/rules/submission.ts";
import { createSeasonEngine } from "../../src/arena/season/engine.ts";
import { NO_CREDENTIALS } from "../../src/arena/season/sender.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { seasonFileSchema } from "../../src/protocol/arena/season-file.ts";
import { testRuntime } from "./runtime.ts";

export const ARENA_SECRET = `0x${"a7".repeat(32)}`;

/** Day 1 is the season's first. */
export const day = (number) => addDays("2027-01-04", number - 1);
export const timeOn = (number, time) => Date.parse(`${day(number)}T${time}Z`);

export function memorySql() {
  const db = new DatabaseSync(":memory:");
  const prepared = new Map();
  const sql = {
    /** Hears each statement before it runs, and may throw to stand for a crash. */
    onQuery: undefined,
    query(statement, ...parameters) {
      sql.onQuery?.(statement);
      if (!prepared.has(statement)) prepared.set(statement, db.prepare(statement));
      const rows = prepared.get(statement).all(...parameters);
      return rows.map((row) => ({ ...row }));
    },
    transaction(work) {
      db.exec("savepoint work");
      try {
        return work();
      } catch (error) {
        db.exec("rollback to work");
        throw error;
      } finally {
        db.exec("release work");
      }
    },
  };
  return sql;
}

/** Every row of every table, as text to compare. */
export function dumpStorage(sql) {
  const tables = sql.query("select name from sqlite_master where type = 'table'");
  return JSON.stringify(tables.map(({ name }) => sql.query(`select * from ${name}`)));
}

/**
 * The real engine on node:sqlite, at noon of day 1. Every instrument costs $100 until `prices` says
 * otherwise: `{ A: { 2: 110, 3: [110, 150] } }` holds from each day until the next that it names.
 */
export async function startSeason({
  prices = {},
  ids = ["A", "B", "C", "D"],
  attester = null,
  ...file
} = {}) {
  const runtime = testRuntime({ sleep: async () => {} });
  runtime.nowMs = timeOn(1, "12:00");
  const outside = {
    down: new Set(),
    credentials: new Map(),
    finalityLagMs: 0,
    alarmMs: null,
    headNudges: 0,
  };
  const copies = { season: null, heads: new Map(), results: new Map(), created: [] };
  const host = { ...hostFor(runtime, outside, copies, prices), attester };
  const sql = memorySql();

  const season = {
    runtime,
    outside,
    copies,
    host,
    sql,
    engine: createSeasonEngine(sql, host),
    restart() {
      season.engine = createSeasonEngine(sql, host);
    },
    setClock(number, time) {
      runtime.nowMs = timeOn(number, time);
    },
    async advanceTo(number, time = "22:30") {
      season.setClock(number, time);
      await season.engine.advance();
    },
    submit: async (signed, client) => season.engine.submit(await readSubmission(signed), client),
    /** Gives the receipt, or the problem with which the intent was refused. */
    send: (agent, weights, changes, client) =>
      season.submit(agent.intent(season.engine.summary(), weights, changes), client).then(
        ({ receipt }) => receipt,
        (error) => error.problem ?? Promise.reject(error),
      ),
    entry: (agent) => season.engine.entry(agent.publicKey),
    async bundle() {
      const askSeason = async (_id, call) => call(season.engine);
      return (await getSeasonBundle({ askSeason }, { params: { id: "test" } })).text();
    },
  };
  const given = { id: "test", firstDay: day(1), days: 6, universe: scriptedUniverse(ids), ...file };
  await season.engine.create(await announceSeason(host, seasonFileSchema.parse(given), "refuse"));
  return season;
}

function hostFor(runtime, outside, copies, prices) {
  const priceOf = (id, date) =>
    Object.entries(prices[id] ?? {})
      .sort(([left], [right]) => left - right)
      .findLast(([number]) => day(Number(number)) <= date)?.[1] ?? 100;
  const unlessDown = (source, calls) =>
    Object.fromEntries(
      Object.entries(calls).map(([name, call]) => [
        name,
        async (...args) => {
          if (outside.down.has(source)) throw new UnavailableError(source, `${source} is down.`);
          return call(...args);
        },
      ]),
    );
  const finalizedMs = () => runtime.now() - outside.finalityLagMs;
  return {
    runtime,
    keys: arenaKeys(ARENA_SECRET),
    network: "local",
    market: unlessDown("rpc", scriptedMarket(priceOf, finalizedMs)),
    directory: unlessDown("d1", {
      saveSeason: (row) => Object.assign(copies, { season: row }),
      saveHead: (row) => copies.heads.set(row.position, row),
      saveResults: (rows) => rows.map((row) => copies.results.set(row.publicKey, row)),
    }),
    ...unlessDown("d1", {
      readCredentials: (key) => outside.credentials.get(key) ?? NO_CREDENTIALS,
    }),
    wakeAt: async (alarmMs) => Object.assign(outside, { alarmMs }),
    onHeadsSaved: async () => outside.headNudges++,
    seasonExists: async (id) => copies.created.some(({ manifest }) => manifest.id === id),
    createSeason: async (created) => copies.created.push(created),
  };
}
