import { decodeAbiParameters } from "viem";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addressOf } from "../../devnet/chain/accounts.ts";
import { mineBlock, sentBy } from "../../devnet/chain/mine.ts";
import {
  createAcpJob,
  deployAcp,
  deployIdentityRegistry,
  registerAgent,
  setAgentWallet,
} from "../../devnet/contracts/registries.ts";
import { rereadProviders, syncProviders } from "../../src/census/acp.ts";
import { censusHealth } from "../../src/census/health.ts";
import { syncRegistry } from "../../src/census/registry/sync-registry.ts";
import { chunk } from "../../src/core/chunk.ts";
import { UnavailableError } from "../../src/core/errors.ts";
import { openLocalReader } from "../../src/rpc/pool.ts";
import { blockHeader } from "../../src/rpc/requests.ts";
import { startDatabase } from "../support/database.ts";
import { hasRecordedData, readRecordedJson } from "../support/recorded-data.ts";
import { testRuntime } from "../support/runtime.ts";
import { startSmallChain } from "../support/small-chain.ts";

const [OWNER_A, OWNER_B] = ["owner a", "owner b"].map(addressOf);
const runtime = testRuntime();
let chain, database;

beforeAll(async () => {
  [chain, database] = await Promise.all([startSmallChain(8453, [OWNER_A]), startDatabase()]);
  await deployIdentityRegistry(chain);
});
afterAll(() => Promise.all([chain?.stop(), database?.stop()]));

const rows = async (sql) => (await database.d1.prepare(sql).all()).results;
const countAgents = async () => (await rows("select count(*) total from agents"))[0].total;
const token = async (id) => (await rows(`select * from agents where id = 'erc8004:8453:${id}'`))[0];

/** The real reader, with `intercept` standing between it and each single read. */
function readerWith(intercept = (request, read) => read(request), url = chain.url) {
  const reader = openLocalReader({ chainId: 8453, urls: [url], runtime });
  const read = (request) => intercept(request, reader.read);
  const readAll = (requests, onAnswer) =>
    requests[0]?.logRange ? Promise.all(requests.map(read)) : reader.readAll(requests, onAnswer);
  return { ...reader, read, readAll };
}

const sync = (intercept) =>
  syncRegistry({ db: database.db, runtime, chainId: 8453, reader: readerWith(intercept) });

async function register(uris, gas = 3_000_000n) {
  for (const some of chunk(uris, 100)) {
    await mineBlock(
      chain,
      some.map((uri) => ({ from: OWNER_A, gas, ...registerAgent(uri) })),
    );
  }
}

/** Fails one call inside each multicall of owners and wallets, as running out of gas would. */
function failingAnswer(index) {
  return async (request, read) => {
    const answer = await read(request);
    const isHolders = Array.isArray(answer) && /^0x\w{40}$/.test(answer[0]?.value);
    return isHolders && index < answer.length
      ? answer.with(index, { ok: false, data: "0x" })
      : answer;
  };
}

describe("the registry", () => {
  test("may be empty", async () => {
    expect(await sync()).toBe("done");
    expect(await countAgents()).toBe(0);
  });

  test("is not passed over where an owner could not be read", async () => {
    await register(["", "", ""]);
    // The second token of each batch fails, and is the first of the next.
    await sync(failingAnswer(2));
    expect(await countAgents()).toBe(3);
  });

  test("gives no agent, and clears no wallet, when a wallet could not be read", async () => {
    await sync(failingAnswer(1));
    expect((await token(0)).wallet).toBe(OWNER_A);

    await register([""]);
    await expect(sync(failingAnswer(1))).rejects.toThrow(UnavailableError);
    expect(await token(3)).toBeUndefined();
    await sync();
    expect((await token(3)).wallet).toBe(OWNER_A);
  });

  test("is not believed through an endpoint that lags", async () => {
    const { number } = await mineBlock(chain, sentBy(OWNER_A, [setAgentWallet(0, OWNER_B)]));
    await sync();
    await sync((request, read) =>
      read(request.params[0] === "finalized" ? blockHeader(number - 1) : request),
    );
    expect((await token(0)).wallet).toBe(OWNER_B);
  });

  test("is read past URIs too large for one multicall, and one too large for any call", async () => {
    const padded = (name, kib) => `${`{"name":"${name}"`.padEnd(kib * 1024)}}`;
    for (const uri of [padded("A", 200), padded("B", 400), padded("C", 200), '{"name":"D"}']) {
      await register([uri], 390_000_000n);
    }
    await sync();
    const tokens = await Promise.all([4, 5, 6, 7].map(token));
    expect(tokens.map((row) => row.name)).toEqual(["A", null, "C", "D"]);
    expect(tokens[1]).toMatchObject({ wallet: OWNER_A, file_state: "unreadable" });
  });

  test.skipIf(!hasRecordedData)("yields an agent for every recorded registration", async () => {
    const { registeredLogs, uriUpdatedLogs } = readRecordedJson("erc8004/mainnet-event-logs.json");
    const uris = [...registeredLogs, ...uriUpdatedLogs].map(
      ({ data }) => decodeAbiParameters([{ type: "string" }], data)[0],
    );
    const before = await countAgents();
    await register(uris);
    await sync();

    const expectedState = (uri) => {
      if (uri === "") return "none";
      if (/^(data:|\{)/.test(uri)) return "read";
      return /^(https:|ipfs:\/\/(Qm|baf)|Qm)/.test(uri) ? "pending" : "unreadable";
    };
    const stored = await rows("select file_state from agents order by ordinal");
    expect(stored.slice(before).map((row) => row.file_state)).toEqual(uris.map(expectedState));
  });

  test("is read again on a rota that reaches every agent and writes only what changed", async () => {
    await register(Array(210 - (await countAgents())).fill(""));
    await sync();
    await database.d1.exec(
      "create table updated (id); create trigger note after update of owner on agents begin insert into updated values (new.id); end;",
    );
    await mineBlock(
      chain,
      sentBy(OWNER_A, [setAgentWallet(1, OWNER_B), setAgentWallet(209, OWNER_B)]),
    );
    await sync();
    await sync();
    expect(await rows("select id from updated order by id")).toEqual([
      { id: "erc8004:8453:1" },
      { id: "erc8004:8453:209" },
    ]);
  });
});

describe("ACP", () => {
  const providers = async () =>
    (await rows("select wallet from agents where registry = 'acp' order by ordinal")).map(
      (row) => row.wallet,
    );
  const health = async () => (await censusHealth(database.db, 0)).at(-1);

  test("has nothing to read before it is deployed", async () => {
    expect(await syncProviders(database.db, readerWith(), 0)).toBe("done");
    expect(await providers()).toEqual([]);
  });

  test("goes on from its cursor after a failure, within the endpoint's log range", async () => {
    await deployAcp(chain);
    const first = await mineBlock(chain, sentBy(OWNER_A, [createAcpJob(2, OWNER_A)]));
    await mineBlock(chain, sentBy(OWNER_A, [createAcpJob(1, OWNER_B), createAcpJob(3, OWNER_A)]));

    const oneBlockAtATime = `${chain.url}#logs=1`;
    const failing = readerWith((request, read) => {
      if (request.logRange?.fromBlock > first.number)
        throw new UnavailableError("rpc:base", "Down");
      return read(request);
    }, oneBlockAtATime);
    await expect(syncProviders(database.db, failing, 0)).rejects.toThrow("Down");
    expect(await providers()).toEqual([OWNER_A]);
    expect(await health()).toMatchObject({
      state: "degraded",
      detail: "Catching up: 1 block to go.",
    });

    const starts = [];
    const recording = readerWith((request, read) => {
      if (request.logRange) starts.push(request.logRange.fromBlock);
      return read(request);
    });
    expect(await syncProviders(database.db, recording, 0)).toBe("done");
    expect(starts).toEqual([first.number + 1]);
    expect(await providers()).toEqual([OWNER_A, OWNER_B]);
    expect((await health()).state).toBe("ok");
  });

  test("a provider in a page of logs that came back empty is found when it is read again", async () => {
    const missed = addressOf("missed provider");
    await mineBlock(chain, sentBy(OWNER_A, [createAcpJob(3, missed)]));
    const silent = readerWith((request, read) => (request.logRange ? { logs: [] } : read(request)));
    await syncProviders(database.db, silent, 0);
    await syncProviders(database.db, readerWith(), 0);
    await rereadProviders(database.db, silent, 0);
    expect(await providers()).not.toContain(missed);

    await rereadProviders(database.db, readerWith(), 0);
    expect(await providers()).toContain(missed);
  });
});
