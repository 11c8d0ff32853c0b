import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { readMigrations } from "../../devnet/worker/project-files.ts";
import { applyMigrations } from "../../src/storage/apply-migrations.ts";
import { openDatabase } from "../../src/storage/database.ts";

const RELAY = `export default {
  async fetch(request, { DB }) {
    const { method, queries, args } = await request.json();
    const prepare = ({ sql, params }) => DB.prepare(sql).bind(...params);
    try {
      if (method === "exec") return Response.json({ value: await DB.exec(...args) });
      if (method === "batch") return Response.json({ value: await DB.batch(queries.map(prepare)) });
      return Response.json({ value: await prepare(queries[0])[method](...args) });
    } catch (error) {
      return Response.json({ error: error.message });
    }
  },
};`;

/** One request a query. Miniflare's own proxy makes several, and blocks the thread for most. */
function relayTo(url) {
  async function relay(method, queries, ...args) {
    const reply = await fetch(url, {
      method: "POST",
      body: JSON.stringify({ method, queries, args }),
    });
    const { value, error } = await reply.json();
    if (error) throw new Error(error);
    return value;
  }
  function statement(sql, params) {
    const query = { sql, params };
    const runners = ["all", "first", "raw", "run"].map((name) => [
      name,
      (...args) => relay(name, [query], ...args),
    ]);
    return {
      ...query,
      ...Object.fromEntries(runners),
      bind: (...values) => statement(sql, values),
    };
  }
  return {
    prepare: (sql) => statement(sql, []),
    batch: (statements) => relay("batch", statements),
    exec: (sql) => relay("exec", [], sql),
  };
}

/** A real, migrated D1 for code that runs in the test's own process. */
export async function startDatabase() {
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modules: true,
      script: RELAY,
      compatibilityDate: "2026-12-01",
      d1Databases: ["DB"],
      host: "127.0.0.1",
      port: 0,
      cf: false,
    }),
  );
  const d1 = relayTo(await miniflare.ready);
  await applyMigrations(d1, readMigrations());
  return { d1, db: openDatabase(d1), stop: () => miniflare.dispose() };
}
