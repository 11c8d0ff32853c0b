import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addressOf } from "../../../devnet/chain/accounts.ts";
import { startStandIns } from "../../../devnet/stand-ins/server.ts";
import {
  ADDRESS_LISTS,
  UNVERIFIED_SERVICES,
  VERIFIED_CONTRACTS,
} from "../../../devnet/world/addresses.ts";
import { CHARACTERS } from "../../../devnet/world/characters/index.ts";
import { ATTESTER_LABEL } from "../../../devnet/world/set-up-chains.ts";
import { cli } from "../../support/cli.ts";
import { sourceFlags } from "../../support/grade-cli.ts";
import { testRuntime } from "../../support/runtime.ts";
import { sharedDemo } from "../../support/world.ts";
import { hashOf, saved } from "./bundles.ts";

const ATTESTER = addressOf(ATTESTER_LABEL);

let demo;
beforeAll(async () => {
  demo = await sharedDemo();
});

const get = async (path) => (await fetch(demo.url + path)).json();
const envelopeOf = ({ wallet }) => get(`/v1/wallets/base/${wallet}`);

async function verify(location, { chain = "base", standIns = demo.standIns, flags = [] } = {}) {
  const sources = [
    ...sourceFlags({ ...demo, standIns }, { chain }),
    "--attestation-rpc",
    demo.sepolia.url,
  ];
  const { exitCode, stdout, stderr } = await cli([
    "verify",
    "report",
    location,
    "--json",
    ...sources,
    ...flags,
  ]);
  return stdout === "" ? { exitCode, stderr } : { exitCode, ...JSON.parse(stdout) };
}

/** A file with one thing changed, and the hash worked out again to match. */
async function forged(character, edit) {
  const envelope = await envelopeOf(character);
  await edit(envelope);
  return saved({ ...envelope, reportHash: hashOf(envelope.report) });
}

test.each(["base", "ethereum"])("every report that the demo has on %s verifies", async (chain) => {
  for (const { wallet } of Object.values(CHARACTERS)) {
    const { items } = await get(`/v1/wallets/${chain}/${wallet}/history`);
    expect(items.length).toBeGreaterThan(0);
    for (const { reportHash, score, grade } of items) {
      const flags = score === null ? [] : ["--attester", ATTESTER];
      expect(await verify(`${demo.url}/v1/reports/${reportHash}`, { chain, flags })).toMatchObject({
        exitCode: 0,
        verdict: "verified",
        subject: { wallet, score, grade },
      });
    }
  }
});

describe("one thing changed fails, and is named", () => {
  test.each([
    ["report.score", ({ report }) => report.score++],
    ["report.checks.gas.score", ({ report }) => report.checks.gas.score--],
    ["report.flags", ({ report }) => report.flags.pop()],
    ["report.checks.swaps.findings", ({ report }) => report.checks.swaps.findings.pop()],
    ["report.audited", ({ report }) => Object.assign(report, { audited: true })],
    ["window.fromBlock", ({ window }) => window.fromBlock++],
    ["window.toBlockHash", ({ window }) => window.toBlock--],
  ])("%s, with the hash recomputed", async (field, edit) => {
    expect(await verify(await forged(CHARACTERS.sandwiched, edit))).toMatchObject({
      exitCode: 1,
      verdict: "failed",
      steps: { hash: { status: "passed" }, regrade: { status: "failed" } },
      differences: [{ field }],
    });
  });

  test("and the terminal shows both values, and what the chain has attested", async () => {
    const { score } = (await envelopeOf(CHARACTERS.sandwiched)).report;
    const path = await forged(CHARACTERS.sandwiched, ({ report }) => report.score--);
    const flags = [...sourceFlags(demo), "--attestation-rpc", demo.sepolia.url];
    const { stdout } = await cli(["verify", "report", path, ...flags]);
    expect(stdout).toMatch(new RegExp(`It grades ${CHARACTERS.sandwiched.wallet} on Base`, "i"));
    expect(stdout).toMatch(
      new RegExp(`report.score\n +reported +${score - 1}\n +recomputed +${score}`),
    );
    expect(stdout).toContain(`attestation.score is ${score} on chain, not ${score - 1}`);
  });

  test.each([
    ["has no attestation with this", () => ({ uid: hashOf("none") })],
    ["attestation.wallet is", (others) => others],
    ["attestation.txHash did not make it", () => ({ txHash: hashOf("none") })],
    ["attestation.attester is", () => ({ attester: CHARACTERS.quiet.wallet })],
    ["is not Sepolia's", () => ({ chainId: 1 })],
  ])("the attestation: %s", async (finding, change) => {
    const others = (await envelopeOf(CHARACTERS.oftenFails)).attestation;
    const path = await forged(CHARACTERS.scheduledBot, ({ attestation }) =>
      Object.assign(attestation, change(others)),
    );
    expect(await verify(path)).toMatchObject({
      exitCode: 1,
      steps: {
        regrade: { status: "passed" },
        attestation: { detail: expect.stringContaining(finding) },
      },
    });
  });

  test("--attester refuses another's attestation, and a report with none", async () => {
    const flags = ["--attester", CHARACTERS.quiet.wallet];
    for (const [character, finding] of [
      [CHARACTERS.oftenFails, "not an --attester that you gave"],
      [CHARACTERS.quiet, "names no attestation"],
    ]) {
      expect(await verify(saved(await envelopeOf(character)), { flags })).toMatchObject({
        exitCode: 1,
        steps: { attestation: { status: "failed", detail: expect.stringContaining(finding) } },
      });
    }
  });
});

describe("outside facts", () => {
  let today;
  beforeAll(async () => {
    today = await startStandIns({
      verified: [...VERIFIED_CONTRACTS, UNVERIFIED_SERVICES.farm],
      lists: Object.fromEntries(
        Object.keys(ADDRESS_LISTS).map((name) => [name, [addressOf(name)]]),
      ),
    });
  });
  afterAll(() => today.stop());

  const verifyToday = (path) =>
    verify(path, { standIns: { ...today.urls, datasets: demo.standIns.datasets } });

  test.each([
    [
      "lists",
      CHARACTERS.paysListed,
      { reported: expect.stringMatching(/^on local-/), now: "on no list" },
    ],
    [
      "sourcify",
      CHARACTERS.carelessApprover,
      { address: UNVERIFIED_SERVICES.farm, now: "verified" },
    ],
  ])(
    "a fact of %s that has changed is told from a wrong result",
    async (source, character, fact) => {
      expect(await verifyToday(saved(await envelopeOf(character)))).toMatchObject({
        exitCode: 1,
        verdict: "facts-changed",
        changedFacts: [{ source, ...fact }],
      });
      expect(
        await verifyToday(await forged(character, ({ report }) => report.score++)),
      ).toMatchObject({
        verdict: "failed",
        differences: [{ field: "report.score" }],
      });
    },
  );

  test("a list that is down gives no verdict", async () => {
    today.down.add("lists");
    expect(await verifyToday(saved(await envelopeOf(CHARACTERS.paysListed)))).toEqual({
      exitCode: 1,
      stderr: expect.stringContaining("503"),
    });
  });
});

test("--offline checks the hash alone, asks nobody, and says so", async () => {
  const runtime = testRuntime({ fetch: () => expect.unreachable() });
  const offline = (path) => cli(["verify", "report", path, "--offline"], { runtime });
  expect(
    await offline(await forged(CHARACTERS.oftenFails, ({ report }) => report.score++)),
  ).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("only the hash was checked. Anyone can hash a false report"),
  });

  const envelope = await envelopeOf(CHARACTERS.oftenFails);
  envelope.report.score++;
  expect(await offline(saved(envelope))).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/hash +failed/),
  });
});

test("a server that answers with another true report is refused", async () => {
  const envelope = await envelopeOf(CHARACTERS.carefulTrader);
  const runtime = testRuntime({ fetch: async () => Response.json(envelope) });
  const stderrOf = async (path) =>
    (await cli(["verify", "report", demo.url + path, "--offline"], { runtime })).stderr;
  expect(await stderrOf(`/v1/wallets/8453/${CHARACTERS.carefulTrader.wallet}`)).toBe("");
  for (const path of [
    `/v1/reports/${hashOf("another")}`,
    `/v1/wallets/base/${CHARACTERS.paysListed.wallet}`,
    `/v1/wallets/ethereum/${CHARACTERS.carefulTrader.wallet}`,
  ]) {
    expect(await stderrOf(path)).toContain("not the one in the URL");
  }
});
