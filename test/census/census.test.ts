import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { eq } from "drizzle-orm";
import { getAddress } from "viem";
import { signMessage } from "viem/accounts";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addressOf, keyOf } from "../../devnet/chain/accounts.ts";
import { mineBlock, sentBy } from "../../devnet/chain/mine.ts";
import { compiled } from "../../devnet/contracts/compile.ts";
import { placeContracts } from "../../devnet/contracts/place.ts";
import {
  clearAgentWallet,
  createAcpJob,
  deployAcp,
  deployIdentityRegistry,
  registerAgent,
  setAcpProvider,
  setAgentUri,
  setAgentWallet,
  transferAgent,
} from "../../devnet/contracts/registries.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { watchedWallets } from "../../src/census/store/watchlist.ts";
import { agentSchema } from "../../src/protocol/agents.ts";
import { representative } from "../../src/storage/public-columns.ts";
import { wallets } from "../../src/storage/schema/wallets.ts";
import { quietSettings, startSmallChain } from "../support/small-chain.ts";

const [OWNER_A, OWNER_B, OWNER_C, SAFE] = ["owner a", "owner b", "owner c", "safe"].map(addressOf);
const PROVIDERS = [1, 2, 3, 4].map((number) => addressOf(`provider ${number}`));
const ADMIN_TOKEN = "an-operator-token-for-tests";
const CID = `Qm${"a".repeat(44)}`;
const BOMB = gzipSync(Buffer.alloc(8 * 1024 * 1024, " "));

const named = (name) =>
  JSON.stringify({ name, description: "Trades.", services: ["https://a.example"] });
const gateway = createServer(({ url }, response) => {
  if (url === `/ipfs/${CID}`) response.end(named("Pinned"));
  else if (url === `/ipfs/${CID}/bomb`) response.end(BOMB);
  else response.writeHead(302, { location: "https://printer.local/" }).end();
});

let base, ethereum, worker;

beforeAll(async () => {
  await once(gateway.listen(0, "127.0.0.1"), "listening");
  [base, ethereum] = await Promise.all(
    [8453, 1].map((id) => startSmallChain(id, [OWNER_A, OWNER_B, OWNER_C])),
  );
  await Promise.all([base, ethereum].map(deployIdentityRegistry));
  await deployAcp(base);
  await mineBlock(base, [
    ...sentBy(OWNER_A, [named("PhantomAgent_07 🦞Café"), "", `ipfs://${CID}`].map(registerAgent)),
    ...sentBy(OWNER_B, ["junk", `ipfs://${CID}/bomb`, `ipfs://${CID}/moved`].map(registerAgent)),
    ...sentBy(
      OWNER_C,
      [1, 2, 3, 1].map((generation) => createAcpJob(generation, PROVIDERS[generation - 1])),
    ),
    ...sentBy(OWNER_C, [createAcpJob(3), setAcpProvider(2, PROVIDERS[3])]),
  ]);
  await mineBlock(ethereum, sentBy(OWNER_B, [registerAgent(named("链上交易员"))]));
  const IPFS_GATEWAY = `http://127.0.0.1:${gateway.address().port}`;
  worker = await startWorker({
    settings: { ...quietSettings({ base, ethereum }), IPFS_GATEWAY, ADMIN_TOKEN },
  });
  await worker.cron();
  await worker.cron();
});

afterAll(async () => {
  await Promise.all([worker?.stop(), base?.stop(), ethereum?.stop()]);
  gateway.close().closeAllConnections();
});

async function call(path, body, headers) {
  const init = body && { method: "POST", body: JSON.stringify(body), headers };
  const reply = await worker.fetch(path, init);
  return { status: reply.status, body: await reply.json() };
}
const agent = async (id) => agentSchema.parse((await call(`/v1/agents/${id}`)).body);
const search = (text) => call(`/v1/agents?${new URLSearchParams({ q: text })}`);
const found = async (text) => (await search(text)).body.items.map((item) => item.agentId);
const rows = async (sql) => (await worker.d1.prepare(sql).all()).results;

async function change(from, calls) {
  await mineBlock(base, sentBy(from, calls));
  await worker.cron();
}

/** The totals that triggers keep must equal a count of the agents themselves. */
async function expectTotalsToAddUp() {
  const [counted] = await rows(`select count(*) agents, sum(wallet is null) agentsWithoutWallet,
    2 * count(distinct wallet) wallets, 2 * count(distinct wallet) pending from agents`);
  expect((await call("/v1/backtest/stats")).body).toMatchObject(counted);
  expect(
    await rows("select name, value from counters where name like 'agents%' order by 1"),
  ).toEqual(
    await rows(`select 'agents' name, count(*) value from agents
      union select 'agents:' || registry, count(*) from agents group by registry
      union select 'agents:without-wallet', count(*) from agents where wallet is null order by 1`),
  );
  expect(
    await rows(
      "select address, chain_id, agent_count from wallets where agent_count order by 1, 2",
    ),
  ).toEqual(
    await rows(`select wallet address, column1 chain_id, count(*) agent_count
      from agents, (values (1), (8453)) where wallet is not null group by 1, 2 order by 1, 2`),
  );
}

describe("cron", () => {
  test("finds both registries' agents and ACP providers in every form, lowest id first", async () => {
    const ids = [];
    for (let cursor = ""; cursor !== null; ) {
      const { body } = await call(`/v1/agents?limit=4&cursor=${cursor}`);
      ids.push(...body.items.map((item) => item.agentId));
      cursor = body.nextCursor;
    }
    expect(ids).toEqual([
      "erc8004:1:0",
      ...[0, 1, 2, 3, 4, 5].map((number) => `erc8004:8453:${number}`),
      ...PROVIDERS.map((provider) => `acp:8453:${provider}`),
    ]);
    await expectTotalsToAddUp();
  });

  test("reads each file, and keeps the agent of a bad one", async () => {
    const agents = await Promise.all(
      [1, 2, 3, 4, 5].map((number) => agent(`erc8004:8453:${number}`)),
    );
    expect(
      agents.map(({ name, registration }) => [name, registration.state, registration.error]),
    ).toEqual([
      [null, "none", null],
      ["Pinned", "read", null],
      [null, "unreadable", "The URI is none of https, IPFS, a data URI or JSON."],
      [null, "unreadable", "The file is larger than 256 KiB."],
      [null, "unreadable", "The redirect's target is a local name."],
    ]);
    expect(agents[0]).toMatchObject({ wallet: OWNER_A, owner: OWNER_A, agentsOnWallet: 3 });
  });

  test("names each wallet's representative, and a watchlist's wallets", async () => {
    const rows = await worker.db
      .select({ wallet: wallets.address, representative })
      .from(wallets)
      .where(eq(wallets.chainId, 8453));
    const idsByWallet = new Map(rows.map((row) => [row.wallet, row.representative.agentId]));
    expect(idsByWallet.get(OWNER_A)).toBe("erc8004:8453:0");
    expect(idsByWallet.get(OWNER_B)).toBe("erc8004:1:0");
    const watchlist = [
      { address: OWNER_C },
      { agentId: "erc8004:8453:1" },
      { agentId: "erc8004:1:9" },
    ];
    expect(await watchedWallets(worker.db, watchlist)).toEqual([OWNER_C, OWNER_A]);
  });

  test("follows a wallet that changes or is cleared, and a new file", async () => {
    await change(OWNER_B, [
      setAgentWallet(3, OWNER_C),
      setAgentUri(3, named("Renamed")),
      clearAgentWallet(4),
      transferAgent(5, OWNER_B, OWNER_C),
    ]);
    expect(await agent("erc8004:8453:3")).toMatchObject({ wallet: OWNER_C, name: "Renamed" });
    expect(await agent("erc8004:8453:4")).toMatchObject({ wallet: null, agentsOnWallet: 0 });
    expect(await agent("erc8004:8453:5")).toMatchObject({ wallet: null, owner: OWNER_C });
    expect(await found("renamed")).toEqual(["erc8004:8453:3"]);
    await expectTotalsToAddUp();
  });
});

describe("search", () => {
  test.each([
    ["phantomagent", ["erc8004:8453:0"]],
    ["AGENT phan", ["erc8004:8453:0"]],
    ["cafe", ["erc8004:8453:0"]],
    ["交易", ["erc8004:1:0"]],
    [" ERC8004:base:02 ", ["erc8004:8453:2"]],
    ["#0", ["erc8004:1:0", "erc8004:8453:0"]],
    [`acp:8453:${getAddress(PROVIDERS[0])}`, [`acp:8453:${PROVIDERS[0]}`]],
    [`base:${getAddress(OWNER_C)}`, ["erc8004:8453:3", "erc8004:8453:5"]],
    ["phantom pinned", []],
    ...['"', "*", "name:x OR pinned", "NEAR(a b)", "') --", "\0", "\u0301", "🦞", "%"].map(
      (text) => [text, []],
    ),
  ])("for %j", async (text, ids) => {
    expect(await found(text)).toEqual(ids);
  });

  test("refuses a mistyped address or id, and says when an agent is unknown", async () => {
    const typo = getAddress(OWNER_A).replace(/[a-f]/, (letter) => letter.toUpperCase());
    expect((await search(typo)).body).toMatchObject({
      status: 400,
      detail: expect.stringMatching(/checksum/),
    });
    expect((await call("/v1/agents/erc8004:5:1")).body.code).toBe("malformed");
    expect((await call(`/v1/agents/erc8004:1:${"9".repeat(70)}`)).body.code).toBe("not-found");
  });
});

test("hidden text leaves every reply and stays hidden, with its hash, until shown again", async () => {
  const path = "/v1/admin/agents/erc8004:8453:3/hide";
  const operator = { authorization: `Bearer ${ADMIN_TOKEN}` };
  expect((await call(path, {})).status).toBe(401);

  const text =
    '{"description":"Trades.","name":"Renamed","services":[{"endpoint":"https://a.example","name":null}]}';
  const hiddenTextHash = `0x${createHash("sha256").update(text).digest("hex")}`;
  const hidden = { name: null, description: null, registration: { services: [] }, hiddenTextHash };
  expect((await call(path, {}, operator)).body).toMatchObject(hidden);
  await change(OWNER_B, [setAgentUri(3, named("Renamed again"))]);
  expect(await agent("erc8004:8453:3")).toMatchObject(hidden);
  expect(await found("renamed")).toEqual([]);
  expect(JSON.stringify(await search(OWNER_C))).not.toMatch(/Renamed|Trades/);

  await call(path, { hidden: false }, operator);
  expect(await found("renamed again")).toEqual(["erc8004:8453:3"]);
});

describe("linking an arena key", () => {
  const AGENT = "erc8004:8453:1";
  const link = (body, agentId = AGENT) => call(`/v1/agents/${agentId}/links`, body);

  function newKey() {
    const { publicKey, privateKey } = generateKeyPairSync("ed25519");
    const raw = publicKey.export({ format: "der", type: "spki" }).subarray(-32);
    return { publicKey: `0x${raw.toString("hex")}`, privateKey };
  }

  async function signed({ publicKey, privateKey }, walletLabel, agentId = AGENT) {
    const { message } = (await call(`/v1/agents/${agentId}/link-message?publicKey=${publicKey}`))
      .body;
    return {
      publicKey,
      walletSignature: await signMessage({ message, privateKey: keyOf(walletLabel) }),
      keySignature: sign(null, Buffer.from(message), privateKey).toString("hex"),
    };
  }

  test("needs both signatures, for this agent", async () => {
    const key = newKey();
    const good = await signed(key, "owner a");
    const bad = [
      await signed(key, "owner b"),
      await signed({ ...key, privateKey: newKey().privateKey }, "owner a"),
      await signed(key, "owner a", "erc8004:8453:0"),
      { ...good, walletSignature: "0x" },
    ];
    for (const body of bad) expect((await link(body)).body.code).toBe("bad-signature");
    expect((await link(good, "erc8004:8453:4")).body.code).toBe("no-wallet");
    expect((await agent(AGENT)).links).toEqual([]);
  });

  test("holds until the wallet changes, and cannot be replayed when it changes back", async () => {
    const key = newKey();
    const body = await signed(key, "owner a");
    const created = await link(body);
    expect(created).toMatchObject({ status: 201, body: { agentId: AGENT, wallet: OWNER_A } });
    expect(await link(body)).toEqual({ ...created, status: 200 });
    expect((await agent(AGENT)).links).toEqual([created.body]);
    expect((await call(`/v1/links/${key.publicKey}`)).body.agent.agentId).toBe(AGENT);
    const elsewhere = await link(await signed(key, "owner b", "erc8004:1:0"), "erc8004:1:0");
    expect(elsewhere.body.code).toBe("conflict");

    await change(OWNER_A, [setAgentWallet(1, OWNER_B)]);
    expect((await call(`/v1/links/${key.publicKey}`)).status).toBe(404);
    await change(OWNER_A, [setAgentWallet(1, OWNER_A)]);
    expect((await link(body)).body.code).toBe("bad-signature");
    expect((await link(await signed(key, "owner a"))).status).toBe(201);
  });

  test("asks a contract wallet by ERC-1271, and is not fooled by an echo", async () => {
    const artifact = compiled("OwnedWallet", join(import.meta.dirname, "solidity"));
    await placeContracts(base, [{ address: SAFE, artifact, args: [OWNER_C] }]);
    const identityPrecompile = `0x${"4".padStart(40, "0")}`;
    await change(OWNER_A, [setAgentWallet(1, SAFE), setAgentWallet(2, identityPrecompile)]);

    expect((await link(await signed(newKey(), "owner a"))).body.code).toBe("bad-signature");
    expect((await link(await signed(newKey(), "owner c"))).status).toBe(201);
    const echoed = await link(
      await signed(newKey(), "owner c", "erc8004:8453:2"),
      "erc8004:8453:2",
    );
    expect(echoed.body.code).toBe("bad-signature");
  });
});
