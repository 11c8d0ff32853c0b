import { applyMigrations, type Migration } from "../../../src/storage/apply-migrations.ts";
import { type Actor, reachOut } from "./actor.ts";

/** Longer values may differ between runs, as the hash of a list's URL does with its port. */
const LONGEST_NAMING_VALUE = 50;

const LONGEST_LATENCY_MS = 50;

interface Query {
  real: D1PreparedStatement;
  text: string;
  values: unknown[];
}

/** The real D1, whose request or whose reply may be lost. */
export function faultyDatabase(real: D1Database, actor: Actor): D1Database {
  function send<T>(queries: readonly Query[], run: () => Promise<T>): Promise<T> {
    const { injector, timers } = actor.platform;
    const request = queries.map(nameOf).join("; ");
    const writes = queries.some(({ text }) => !/^\s*select/i.test(text));
    return reachOut(actor, request, async () => {
      if (injector.injects("d1:before-commit", `${actor.name} ${request}`)) throw connectionLost();
      const latencyMs = Math.ceil(LONGEST_LATENCY_MS * injector.roll(`latency of ${request}`));
      const result = await timers.after(latencyMs, run);
      if (writes && injector.injects("d1:after-commit", `${actor.name} ${request}`)) {
        throw connectionLost();
      }
      return result;
    });
  }

  function statement(query: Query) {
    return {
      query,
      bind: (...values: unknown[]) =>
        statement({ ...query, real: query.real.bind(...values), values }),
      all: () => send([query], () => query.real.all()),
      raw: () => send([query], () => query.real.raw()),
      run: () => send([query], () => query.real.run()),
    };
  }

  const database = {
    prepare: (text: string) => statement({ real: real.prepare(text), text, values: [] }),
    batch(statements: { query: Query }[]) {
      const queries = statements.map(({ query }) => query);
      return send(queries, () => real.batch(queries.map((query) => query.real)));
    },
  };
  return database as unknown as D1Database;
}

/** Leaves the database as a first deploy does. */
export async function resetDatabase(db: D1Database, migrations: readonly Migration[]) {
  // Newest first, except that a full-text table must go before the tables that it made.
  const { results } = await db
    .prepare(
      `select name from sqlite_master
       where type = 'table' and name not like 'sqlite%' and name not like '_cf%'
       order by sql like 'create virtual%' desc, rowid desc`,
    )
    .all<{ name: string }>();
  await db.batch(results.map(({ name }) => db.prepare(`drop table if exists "${name}"`)));
  await applyMigrations(db, migrations);
}

function nameOf({ text, values }: Query): string {
  const short = values.filter((value) => String(value).length <= LONGEST_NAMING_VALUE);
  return `${text} ${short.join(" ")}`;
}

function connectionLost(): Error {
  return new Error("D1_ERROR: Network connection lost.");
}
