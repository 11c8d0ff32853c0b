import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listAgents } from "../../src/api/census.ts";
import { tokenChanges } from "../../src/census/registry/token-changes.ts";
import { findAgentDetail } from "../../src/census/store/agent-detail.ts";
import { parseAgentId } from "../../src/protocol/agent-id.ts";
import { agentSchema } from "../../src/protocol/agents.ts";
import { ProblemError } from "../../src/protocol/problem.ts";
import { commit } from "../../src/storage/database.ts";
import { startDatabase } from "../support/database.ts";

const OWNER = `0x${"1".repeat(40)}`;
const anyText = fc.string({ unit: "binary" });

/** Text made of the pieces that a parser cares about, and of anything else. */
const textOf = (...pieces) =>
  fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 3 }, anyText), {
      maxLength: 6,
    })
    .map((parts) => parts.join(""));

let database;
let minted = 0;

beforeAll(async () => {
  database = await startDatabase();
});
afterAll(() => database?.stop());

async function register(uris) {
  const tokens = uris.map((uri) => ({ tokenId: minted++, owner: OWNER, wallet: OWNER, uri }));
  await commit(database.db, await tokenChanges(database.db, 8453, tokens, 0));
  return tokens.map(({ tokenId }) => `erc8004:8453:${tokenId}`);
}

const search = (q, cursor) => listAgents(database, { q, limit: 100, cursor });

test("any id is refused with a reason, or read into a form that reads as itself", async () => {
  const part = (...usual) => fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 4 }, anyText);
  const id = fc.tuple(
    part("erc8004", " ERC8004", "acp"),
    part("8453", "Base", "1", "5", "constructor", "__proto__"),
    fc.oneof(part(OWNER, "007", "1e3", "9".repeat(79)), fc.bigInt().map(String)),
  );
  const ids = await fc.sample(id, { seed: 3, numRuns: 1000 });
  const outcomes = ids.map((parts) => parseAgentId(parts.join(":")));
  const accepted = outcomes.filter((outcome) => !outcome.error);
  expect(accepted.length).toBeGreaterThan(50);
  for (const outcome of accepted) {
    expect(outcome.agentId).toMatch(
      /^(erc8004:(1|8453):(0|[1-9]\d*)|acp:(1|8453):0x[0-9a-f]{40})$/,
    );
    expect(parseAgentId(outcome.agentId)).toEqual(outcome);
  }
});

test("any search, with any cursor, gives a page or is refused as malformed", async () => {
  await register(['{"name":"Near Or Not"}']);
  const syntax = [..."\"*^:()+-{},#' \0\ud800\u0301", " OR ", " NOT ", "NEAR(", "name:"];
  const query = textOf(...syntax, "base:", "acp:8453:", "erc8004:1:", OWNER, "9".repeat(12));
  const cursor = fc.option(
    fc.oneof(anyText, fc.json().map(encodeURI).map(btoa), fc.maxSafeInteger().map(btoa)),
    {
      freq: 2,
      nil: undefined,
    },
  );
  const property = fc.asyncProperty(query, cursor, async (q, after) => {
    const outcome = await search(q, after).catch((error) => error);
    if (outcome instanceof ProblemError) expect(outcome.problem.code).toBe("malformed");
    else expect(outcome).toEqual({ items: expect.any(Array), nextCursor: null });
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

test("any URI gives an agent that the API can show", async () => {
  const starts = [
    "data:",
    ";base64,",
    "H4sI",
    "%7B",
    '{"name":"',
    '"}',
    "https://",
    "example.com/",
  ];
  const uri = textOf(...starts, `ipfs://Qm${"a".repeat(44)}/`, "\0", "\ud800", "\\u0000", "%");
  for (const agentId of await register(await fc.sample(uri, { seed: 5, numRuns: 60 }))) {
    const { registration } = agentSchema.parse(await findAgentDetail(database.db, agentId));
    expect(registration.url ?? "").not.toMatch(/\p{C}/u);
  }
});

test("an agent is found by its own name, in any script", async () => {
  const scripts = [
    "Zoë",
    "ΟΔΟΣ",
    "İz",
    "трейдер",
    "हिन्दी",
    "ｂｏｔ",
    "トレード",
    "거래",
    "وكيل",
    "x²",
    "ﬁn",
  ];
  const tail = textOf(...scripts, " ", "-", "42", "Bot");
  const named = fc.tuple(fc.constantFrom(...scripts), tail).map((parts) => parts.join(""));
  const names = await fc.sample(named, { seed: 6, numRuns: 60 });
  for (const agentId of await register(names.map((name) => JSON.stringify({ name })))) {
    const { name } = await findAgentDetail(database.db, agentId);
    const { items } = await search(name);
    expect(
      items.map((item) => item.agentId),
      name,
    ).toContain(agentId);
  }
});
