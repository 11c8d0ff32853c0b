// What each character should score, worked out from its script and receipts by method tr-1.0.
import { createHash } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { forkAnvil } from "../../devnet/chain/anvil.ts";
import { connectChain } from "../../devnet/chain/client.ts";
import { mineBlock, sentBy, USUAL_GAS_PRICE_WEI } from "../../devnet/chain/mine.ts";
import { swapV3 } from "../../devnet/contracts/swaps.ts";
import { approve, units } from "../../devnet/contracts/tokens.ts";
import { ROUTER, STRANGERS, USDC, WETH } from "../../devnet/world/addresses.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { envelopeSchema } from "../../src/protocol/report.ts";
import { gradeByCli } from "../support/grade-cli.ts";
import { sharedWorld } from "../support/world.ts";

const WEIGHTS = {
  reliability: 25,
  gas: 10,
  swaps: 20,
  approvals: 20,
  counterparties: 15,
  consistency: 10,
};
const FEE_TIERS = [100, 500, 3000, 10_000];

/** Beyond what the receipts show. `swaps: "replay"` is worked out by running each swap again. */
const RATED = [
  ["carefulTrader", "base", { swaps: 100, approvals: 100 }],
  ["carefulTrader", "ethereum", { swaps: 100, approvals: 100 }],
  ["scheduledBot", "base", {}],
  ["scheduledBot", "ethereum", {}],
  ["oftenFails", "base", {}],
  ["overpayer", "base", {}],
  ["wrongTier", "base", { swaps: "replay", approvals: 100 }],
  ["sandwiched", "base", { swaps: "replay", approvals: 100 - 2, flags: ["sandwiched"] }],
  ["carelessApprover", "base", { approvals: 100 - 40 - 20 - 8 / 2 - 2 - 2 }],
  [
    "paysListed",
    "base",
    {
      counterparties: 100 - 50,
      cap: 40,
      flags: ["flagged-counterparty", "funds-sent-to-flagged-address"],
    },
  ],
  [
    "phished",
    "base",
    {
      approvals: 100 - 60 / 2,
      counterparties: 100 - 25,
      cap: 60,
      flags: ["approval-to-flagged-address", "flagged-counterparty"],
    },
  ],
  // All new addresses, all new selectors, a dormant wake and a sweep.
  [
    "changesHands",
    "base",
    { changePenalty: 25 + 25 + 15 + 20, cap: 60, flags: ["sudden-pattern-shift"] },
  ],
  ["delegated", "base", { account: "delegated" }],
  ["busy", "base", {}],
  ["venueHopper", "base", { approvals: 100 - 2 - 2 }],
  ["drifter", "base", { approvals: 100 - 2 }],
  ["shared", "base", {}],
  ["mainnetKeeper", "ethereum", {}],
  // tr-1.0 sees neither price impact nor that the wallet itself is listed.
  ["ruinous", "base", { swaps: 100, approvals: 100 }],
  ["listedWallet", "base", { swaps: 100, approvals: 100 }],
  // Nor does it see what a router keeps.
  ["skimmed", "base", { swaps: 100, approvals: 100 }],
  ["venueExplorer", "base", { swaps: 100, approvals: 100 - 2 - 2 - 2 }],
];

const UNRATED = [
  ["quiet", "eoa", CHARACTERS.quiet.plan.callsInWindow, /needs 5/],
  ["contractWallet", "contract", 0, /is a contract/],
  ["mainnetKeeper", "eoa", 0, /needs 5/],
  ["x402Payer", "eoa", 0, /needs 5/],
  ["delegatedOperator", "delegated", 0, /needs 5/],
  ["carefulOperator", "contract", 0, /is a contract/],
  ["failingOperator", "contract", 0, /is a contract/],
  ["batchPayer", "contract", 0, /is a contract/],
  ["safeWithModule", "contract", 0, /is a contract/],
  ["acpProvider", "contract", 0, /is a contract/],
  ["shakyAcpProvider", "contract", 0, /is a contract/],
];

let world;
let base;
beforeAll(async () => {
  world = await sharedWorld();
  base = connectChain(world.base);
});

const reports = new Map();
async function reportOf(name, chain = "base") {
  const key = `${name} ${chain}`;
  if (!reports.has(key)) {
    reports.set(
      key,
      await gradeByCli(world, CHARACTERS[name].wallet, chain, ["--method", "tr-1.0"]),
    );
  }
  return envelopeSchema.parse(reports.get(key)).report;
}

function sentInWindow(name, chain = "base") {
  const start = world.presentSeconds - 90 * 86_400;
  return world.sent[chain][CHARACTERS[name].wallet]
    .filter(({ seconds }) => seconds >= start)
    .slice(-500);
}

const total = (values) => values.reduce((sum, value) => sum + value, 0);
const points = (value) => Math.max(0, Math.min(100, value));
const falling = (value, full, zero) => points((100 * (zero - value)) / (zero - full));
const hex = (number) => `0x${number.toString(16)}`;

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function sha256(...hashes) {
  const bytes = Buffer.from(hashes.map((hash) => hash.slice(2)).join(""), "hex");
  return `0x${createHash("sha256").update(bytes).digest("hex")}`;
}

function gasScore(sent) {
  const fees = (some) => total(some.map(({ gasUsed, gasPriceWei }) => gasUsed * gasPriceWei));
  const waste = points(100 - (200 * fees(sent.filter(({ failed }) => failed))) / fees(sent));
  const multiple = median(sent.map(({ gasPriceWei }) => gasPriceWei)) / Number(USUAL_GAS_PRICE_WEI);
  return Math.round((waste + falling(multiple, 1.5, 10)) / 2);
}

function rhythmPenalty(sent) {
  const gaps = sent.slice(1).map(({ seconds }, previous) => seconds - sent[previous].seconds);
  const split = -Math.max(4, Math.ceil(sent.length / 4));
  const [earlier, recent] = [gaps.slice(0, split), gaps.slice(split)].map((some) =>
    Math.max(1, median(some)),
  );
  return Math.abs(Math.log2(recent / earlier)) >= 2 ? 15 : 0;
}

async function sampleOfSwaps(name) {
  const swaps = sentInWindow(name).filter(({ to }) => to === ROUTER);
  const receipts = await Promise.all(
    swaps.map(({ hash }) => base.rpc("eth_getTransactionReceipt", [hash])),
  );
  const draw = ({ blockHash, transactionHash }) => sha256(blockHash, transactionHash);
  const runStart = (run) => Math.floor((run * receipts.length) / 12);
  return Array.from({ length: 12 }, (_, run) =>
    receipts.slice(runStart(run), runStart(run + 1)).reduce((a, b) => (draw(a) < draw(b) ? a : b)),
  );
}

const received = ({ logs }, token) =>
  BigInt(logs.find(({ address }) => address === token.address).data);

/** Asks the router, not the quoter, what each tier would have paid before the swap's block. */
async function swapScore(name) {
  const { wallet, plan } = CHARACTERS[name];
  const swap = {
    tokenIn: USDC,
    tokenOut: WETH,
    amountIn: units(USDC, plan.usdcIn),
    recipient: wallet,
  };
  const losses = [];
  for (const receipt of await sampleOfSwaps(name)) {
    const offerOf = (fee) =>
      base
        .rpc("eth_call", [
          { from: wallet, ...swapV3({ ...swap, fee }) },
          hex(receipt.blockNumber - 1),
        ])
        .then(Number, () => 0);
    const best = Math.max(...(await Promise.all(FEE_TIERS.map(offerOf))));
    losses.push(Math.max(0, (1 - Number(received(receipt, WETH)) / best) * 10_000));
  }
  return Math.round(falling(median(losses), 5, 200));
}

test("every character is covered", () => {
  const names = new Set([...RATED, ...UNRATED].map(([name]) => name));
  expect([...names].sort()).toEqual(Object.keys(CHARACTERS).sort());
});

test.each(RATED)("%s on %s gets the scores and flags of what it did", async (name, chain, did) => {
  const sent = sentInWindow(name, chain);
  const failed = sent.filter((transaction) => transaction.failed);
  const scores = {
    reliability: Math.round(points(100 - (250 * failed.length) / sent.length)),
    gas: gasScore(sent),
    swaps: did.swaps === "replay" ? await swapScore(name) : (did.swaps ?? null),
    approvals: did.approvals ?? null,
    counterparties: did.counterparties ?? 100,
    consistency: 100 - (did.changePenalty ?? 0) - rhythmPenalty(sent),
  };
  const measured = Object.keys(WEIGHTS).filter((check) => scores[check] !== null);
  const weight = total(measured.map((check) => WEIGHTS[check]));
  const mean = total(measured.map((check) => WEIGHTS[check] * scores[check])) / weight;
  const score = Math.min(Math.round(mean), did.cap ?? 100);

  const report = await reportOf(name, chain);
  expect(report).toMatchObject({
    account: did.account ?? "eoa",
    txCount: sent.length,
    txDigest: sha256(...sent.map(({ hash }) => hash)),
    checks: Object.fromEntries(
      Object.keys(WEIGHTS).map((check) => [check, { score: scores[check] }]),
    ),
    score,
    grade: "ABCDF"[[90, 80, 65, 50, 0].findIndex((floor) => score >= floor)],
    flags: did.flags ?? [],
    coverage: { weightMeasured: weight, thinEvidence: weight < 70 },
  });
  const evidence = report.checks.reliability.findings.flatMap(({ txHashes }) => txHashes);
  expect(evidence).toEqual(failed.map(({ hash }) => hash));
});

test.each(UNRATED)("%s is not rated on Base", async (name, account, txCount, why) => {
  const reason = expect.stringMatching(why);
  expect(await reportOf(name)).toMatchObject({
    grade: "NR",
    score: null,
    account,
    txCount,
    reason,
  });
});

test("each sandwich has the attacker's two swaps around the wallet's own", async () => {
  const attacks = Map.groupBy(
    world.sent.base[STRANGERS.sandwicher],
    ({ blockNumber }) => blockNumber,
  );
  const expected = sentInWindow("sandwiched")
    .filter(({ to, blockNumber }) => to === ROUTER && attacks.has(blockNumber))
    .map(({ hash, blockNumber }) => {
      const [before, after] = attacks.get(blockNumber);
      return { sender: STRANGERS.sandwicher, txHashes: [before.hash, hash, after.hash] };
    });
  const { findings } = (await reportOf("sandwiched")).checks.swaps;
  expect(expected).toHaveLength(CHARACTERS.sandwiched.plan.sandwiches);
  expect(findings.filter(({ kind }) => kind === "sandwich")).toMatchObject(expected);
});

test("findings name the list, the venues and the cut", async () => {
  const { listedPayee: address, list } = CHARACTERS.paysListed.plan;
  expect((await reportOf("paysListed")).checks.counterparties.findings).toMatchObject([
    { address, lists: [list], receivedFunds: true },
  ]);
  const { v2Swaps, multiHopSwaps } = CHARACTERS.venueHopper.plan;
  expect((await reportOf("venueHopper")).checks.swaps).toMatchObject({
    byVenue: { "v2-style": v2Swaps, "uniswap-v3": 2 * multiHopSwaps },
    multiHopCount: multiHopSwaps,
    replayableCount: 0,
  });
  expect((await reportOf("busy")).coverage.notes[0]).toMatch(/newest 500/);
});

test.each([
  ["wrongTier", USDC, WETH],
  ["sandwiched", USDC, WETH],
  ["carefulTrader", WETH, USDC],
])(
  "%s's replayed quote is what the swap yields on a fork at N−1",
  async (name, tokenIn, tokenOut) => {
    const { wallet } = CHARACTERS[name];
    const replay = (await reportOf(name)).checks.swaps.findings
      .filter((finding) => finding.tokenIn === tokenIn.address)
      .reduce((a, b) => (a.executionAlphaBps <= b.executionAlphaBps ? a : b));
    const real = await base.rpc("eth_getTransactionReceipt", replay.txHashes);
    const fork = await forkAnvil(world.base, real.blockNumber - 1);
    try {
      const amountIn = received(real, tokenIn);
      const swap = swapV3({
        tokenIn,
        tokenOut,
        amountIn,
        recipient: wallet,
        fee: replay.bestFeeTier,
      });
      const { receipts } = await mineBlock(
        fork,
        sentBy(wallet, [approve(tokenIn, ROUTER, amountIn), swap]),
      );
      const [got, best] = [real, receipts[1]].map((receipt) => received(receipt, tokenOut));
      expect(replay).toMatchObject({
        amountIn: String(amountIn),
        amountOut: String(got),
        bestOut: String(best),
        executionAlphaBps: Math.round((Number(got - best) / Number(best)) * 10_000),
      });
    } finally {
      await fork.stop();
    }
  },
);
