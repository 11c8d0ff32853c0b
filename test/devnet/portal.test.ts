import { pad } from "viem";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { addressOf } from "../../devnet/chain/accounts.ts";
import { forkAnvil } from "../../devnet/chain/anvil.ts";
import { readHead } from "../../devnet/chain/client.ts";
import { mineBlock, send } from "../../devnet/chain/mine.ts";
import { deployTokens, mint, transfer, usdcOn } from "../../devnet/contracts/tokens.ts";
import { startPortal } from "../../devnet/stand-ins/portal.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { startSmallChain } from "../support/small-chain.ts";

const USDC = usdcOn(BASE);
const [ALICE, BOB] = ["alice", "bob"].map(addressOf);
const FROM_ALICE = { logs: [{ address: [USDC.address], topic1: [pad(ALICE)] }] };
const FIELDS = { block: { number: true }, log: { transactionHash: true } };

let chain;
let portal;
let payments;
let head;

beforeAll(async () => {
  chain = await startSmallChain(BASE, [ALICE, BOB]);
  await deployTokens(chain, [USDC]);
  await send(chain, { from: BOB, ...mint(USDC, ALICE, 10n) });
  payments = [];
  for (const amount of [1n, 2n]) {
    payments.push(await send(chain, { from: ALICE, ...transfer(USDC, BOB, amount) }));
  }
  await send(chain, { from: ALICE, ...transfer(USDC, BOB, 99n), fails: true });
  await mineBlock(chain);
  head = await readHead(chain);
  portal = await startPortal(chain);
});

beforeEach(() => {
  portal.faults = {};
});

afterAll(() => Promise.all([chain?.stop(), portal?.stop()]));

function post(query, url = portal.url) {
  const body = JSON.stringify({ type: "evm", fromBlock: 0, fields: FIELDS, ...query });
  return fetch(`${url}/finalized-stream`, { method: "POST", body });
}

async function linesOf(query, url = portal.url) {
  const text = await (await post(query, url)).text();
  return text.trimEnd().split("\n").map(JSON.parse);
}

const lineOf = ({ blockNumber, transactionHash }) => ({
  header: { number: Number(blockNumber) },
  logs: [{ transactionHash }],
});
const bare = (number) => ({ header: { number } });

test("serves the matching logs, between the first and last blocks covered", async () => {
  expect(await linesOf(FROM_ALICE)).toEqual([bare(0), ...payments.map(lineOf), bare(head.number)]);
  expect(await linesOf({ logs: [{ address: [] }], toBlock: 3 })).toEqual([bare(0), bare(3)]);
});

test("serves sent transactions, the failed one too, with the fields asked for", async () => {
  const fields = { transaction: { nonce: true, status: true, to: true, value: true } };
  const lines = await linesOf({ fields, transactions: [{ from: [ALICE] }] });
  expect(lines.flatMap((line) => line.transactions ?? [])).toEqual(
    [1, 1, 0].map((status, nonce) => ({ nonce, status, to: USDC.address, value: "0x0" })),
  );
});

test("gives its head, and 204 beyond it, also when it lags", async () => {
  const readPortalHead = async () => (await fetch(`${portal.url}/finalized-head`)).json();
  expect(await readPortalHead()).toEqual({ number: head.number, hash: head.hash });
  expect((await post({ fromBlock: head.number + 1 })).status).toBe(204);

  portal.faults.lagBlocks = 2;
  expect((await readPortalHead()).number).toBe(head.number - 2);
  expect((await post({ fromBlock: head.number - 1 })).status).toBe(204);
  expect((await linesOf({ toBlock: head.number })).at(-1)).toEqual(bare(head.number - 2));
});

test.each([
  ["an unknown field", { limit: 1 }],
  ["101 filters", { logs: Array(101).fill({}) }],
  ["a body over 256 KiB", { logs: [{ topic1: Array(4000).fill(pad(ALICE)) }] }],
  ["a range that ends before it starts", { fromBlock: 2, toBlock: 1 }],
])("refuses %s", async (_name, query) => {
  const reply = await post(query);
  expect(reply.status).toBe(400);
  expect((await reply.json()).error).toMatchObject({
    type: "invalid_request_error",
    code: "malformed_request",
  });
});

test("ends early, omits and invents when told to", async () => {
  portal.faults = { maxLines: 2 };
  expect(await linesOf(FROM_ALICE)).toEqual([bare(0), lineOf(payments[0])]);
  portal.faults = { maxBlocks: 2 };
  expect(await linesOf(FROM_ALICE)).toEqual([bare(0), bare(1)]);

  const transactionHash = pad("0x01");
  const log = { ...payments[0].logs[0], transactionIndex: 0, logIndex: 0, transactionHash };
  portal.faults = {
    omitted: [payments[0].transactionHash],
    invented: [{ blockNumber: 1, logs: [log] }],
  };
  expect((await linesOf(FROM_ALICE)).slice(1, -1)).toEqual(
    [{ blockNumber: 1, transactionHash }, payments[1]].map(lineOf),
  );
});

test("is overloaded for as many requests as it is told, and counts them", async () => {
  const before = portal.counts.requests;
  portal.faults.overload = { requests: 1, retryAfterSeconds: 3 };
  const refusal = await post({});
  expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([529, "3"]);
  expect((await refusal.json()).error.code).toBe("overloaded");
  expect((await post({})).status).toBe(200);
  expect(portal.counts.requests).toBe(before + 2);
});

test("follows a fork, and forgets blocks that were replaced", async () => {
  const fork = await forkAnvil(chain);
  const forkPortal = await startPortal({ ...fork, parentPortalUrl: portal.url });
  onTestFinished(() => Promise.all([fork.stop(), forkPortal.stop()]));
  const readPayments = async () =>
    (await linesOf(FROM_ALICE, forkPortal.url)).filter((line) => line.logs);

  const snapshot = await fork.rpc("evm_snapshot");
  const dropped = await send(fork, { from: ALICE, ...transfer(USDC, BOB, 3n) });
  expect(await readPayments()).toEqual([...payments, dropped].map(lineOf));

  await fork.rpc("evm_revert", [snapshot]);
  await mineBlock(fork);
  const kept = await send(fork, { from: ALICE, ...transfer(USDC, BOB, 4n) });
  expect(await readPayments()).toEqual([...payments, kept].map(lineOf));
});
