import { afterAll, beforeAll, expect, test } from "vitest";
import { getAgent, listAgents } from "../../src/api/census.ts";
import { searchAgents } from "../../src/census/store/search-agents.ts";
import { encodeCursor } from "../../src/protocol/paging.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { startDatabase } from "../support/database.ts";

/** The counts do not depend on it. Set CENSUS_TEST_AGENTS=1000000 to see that. */
const AGENTS = Number(process.env.CENSUS_TEST_AGENTS ?? 10_000);
const addressNumbered = (number) => `0x${number.toString(16).padStart(40, "0")}`;
const SHARED = addressNumbered(0);

let database;

// A tenth of the agents have one wallet, another tenth have it as their owner, and all share a word.
beforeAll(async () => {
  database = await startDatabase();
  for (let first = 0; first < AGENTS; first += 10_000) {
    await database.d1
      .prepare(
        `with recursive ids(n) as (select ${first} union all select n + 1 from ids limit 10000)
        insert into agents (ordinal, id, registry, chain_id, wallet, owner, name)
        select n * 64 + 1, 'erc8004:8453:' || n, 'erc8004', 8453,
          printf('0x%040x', iif(n % 10 = 0, 0, n)), printf('0x%040x', iif(n % 10 = 5, 0, n)),
          'Trading agent 7 ' || iif(n % 2, 'odd ', 'even ') || n
        from ids`,
      )
      .run();
  }
});
afterAll(() => database?.stop());

/** Drizzle reads without D1's counts, so the one statement is run again to get them. */
async function rowsReadBy(operation) {
  const statements = [];
  const db = openDatabase({
    prepare: (sql) => ({
      bind(...values) {
        const statement = database.d1.prepare(sql).bind(...values);
        statements.push(statement);
        return statement;
      },
    }),
  });
  const result = await operation(db);
  expect(statements).toHaveLength(1);
  return { result, rowsRead: (await statements[0].all()).meta.rows_read };
}

test.each([
  ["", 100],
  ["agent", 100],
  ["t", 100],
  ["trad age", 100],
  ["trading agent", 100],
  [`trading ${AGENTS - 1}`, 1],
  ["7", 100],
  ["odd even", 0],
  [SHARED, 100],
  [`erc8004:8453:${AGENTS - 1}`, 1],
])("a page of the search for %j is one query of at most 500 rows", async (q, items) => {
  for (const cursor of [undefined, encodeCursor(64 * (AGENTS / 2))]) {
    const { result, rowsRead } = await rowsReadBy((db) =>
      listAgents({ db }, { q, limit: 100, cursor }),
    );
    expect(result.items).toHaveLength(items);
    expect(rowsRead).toBeLessThanOrEqual(500);
  }
});

test("so do an agent and a shared wallet's agents", async () => {
  const [agent, page] = await Promise.all([
    rowsReadBy((db) => getAgent({ db }, "erc8004:8453:10")),
    rowsReadBy((db) => searchAgents(db, { kind: "wallet", wallet: SHARED }, { limit: 100 })),
  ]);
  expect(agent.result.agentsOnWallet).toBe(AGENTS / 10);
  expect(page.result.items).toHaveLength(100);
  for (const { rowsRead } of [agent, page]) expect(rowsRead).toBeLessThanOrEqual(500);
});
