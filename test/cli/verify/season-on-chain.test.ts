import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { fund, keyOf } from "../../../devnet/chain/accounts.ts";
import { send } from "../../../devnet/chain/mine.ts";
import { callFor } from "../../../src/attestation/eas.ts";
import { headStatement } from "../../../src/attestation/statements.ts";
import { ATTESTER, startSepolia } from "../../attestation/fixture.ts";
import { cli } from "../../support/cli.ts";
import { testRuntime } from "../../support/runtime.ts";
import { day, startSeason, timeOn } from "../../support/season.ts";
import { sharedDemo } from "../../support/world.ts";
import { hashOf, recordsOf, reseal, saved, verifySeason } from "./bundles.ts";

describe("the demo", () => {
  let demo;
  let chains;
  beforeAll(async () => {
    demo = await sharedDemo();
    chains = ["--rpc", demo.base.url, "--attestation-rpc", demo.sepolia.url];
  });

  const closedBundle = async () =>
    (await fetch(`${demo.url}/v1/arena/seasons/${demo.closedSeasonId}/bundle`)).json();

  test("its closed season passes every check, from the URL of its page", async () => {
    const url = `${demo.url}/arena/${demo.closedSeasonId}`;
    const { exitCode, checks } = await verifySeason(url, ...chains, "--strict");
    expect(exitCode).toBe(0);
    const notPassed = Object.keys(checks).filter((name) => checks[name].status !== "passed");
    expect(notPassed).toEqual(["receipts"]);
    expect(checks.heads.detail).toMatch(/^30 of 30 heads attested in time/);
  });

  test("its open season passes", async () => {
    const url = `${demo.url}/v1/arena/seasons/${demo.openSeasonId}`;
    const { exitCode, checks } = await verifySeason(url, ...chains);
    expect([exitCode, checks.chain.status]).toEqual([0, "passed"]);
  });

  test("a quote or block that the operator made up passes alone, and fails on the chains", async () => {
    const parts = await closedBundle();
    const [first, second] = recordsOf(parts, "close").slice(-2);
    first.closes[0].quotes[0].depthUsd += 1;
    for (const close of second.closes) close.blockNumber -= 1;
    const path = saved(await reseal(parts, keyOf("arena")));
    expect((await verifySeason(path)).exitCode).toBe(0);

    const { exitCode, faults } = await verifySeason(path, ...chains);
    expect(exitCode).toBe(1);
    expect(faults.chain.split("\n")).toEqual([
      expect.stringContaining(`close of WETH on ${first.record.event.date}: quotes[0].depthUsd is`),
      expect.stringContaining(`The block of ${second.record.event.date}: blockNumber is`),
    ]);
    expect(faults.heads).toMatch(/^Conflicting: attestation 0x\w+, of the freeze head/);
  });

  test("what cannot be checked is an error, and never a verdict", async () => {
    const url = `${demo.url}/arena/${demo.closedSeasonId}`;
    const failure = (cause, exitCode = 1) => ({ exitCode, stderr: expect.stringContaining(cause) });
    expect(await verifySeason(url, "--rpc", demo.sepolia.url)).toEqual(failure("another chain"));
    expect(await verifySeason(`${demo.url}/arena/absent`)).toEqual(failure("no such season"));
    expect(await verifySeason("absent.json")).toEqual(failure("no such file", 2));
    expect(await verifySeason(url, "--offline", ...chains)).toEqual(failure("--offline", 2));
  });

  test("a server that sends another season is refused", async () => {
    const bundle = await closedBundle();
    const runtime = testRuntime({ fetch: async () => Response.json(bundle) });
    const { stderr } = await cli(["verify", "season", `${demo.url}/arena/other`], { runtime });
    expect(stderr).toContain(`sent season ${demo.closedSeasonId}, not the one in the URL`);
  });
});

describe("heads on EAS", () => {
  let sepolia;
  let snapshot;
  let bundle;
  /** The first deadline's, the second's, and the freeze's. */
  let heads;

  beforeAll(async () => {
    sepolia = await startSepolia();
    await sepolia.rpc("evm_setAutomine", [false]);
    const season = await startSeason({ days: 3, attester: ATTESTER });
    await season.advanceTo(1, "20:30");
    for (const number of [1, 2, 3]) await season.advanceTo(number);
    bundle = saved(await season.bundle());
    heads = [...season.copies.heads.values()];
  });
  afterAll(() => sepolia?.stop());
  beforeEach(async () => {
    snapshot = await sepolia.rpc("evm_snapshot");
  });
  afterEach(() => sepolia.rpc("evm_revert", [snapshot]));

  async function verifyAfter(...attested) {
    for (const [head, number, time, from = ATTESTER] of attested) {
      await fund(sepolia, [from]);
      const call = callFor("head", [headStatement(head)]);
      await send(sepolia, { from, ...call }, timeOn(number, time) / 1000);
    }
    return verifySeason(bundle, "--attestation-rpc", sepolia.url);
  }

  const failedWith = (finding) => ({
    exitCode: 1,
    faults: { heads: expect.stringMatching(finding) },
  });

  test("one second before its close a head is in time, and a freeze may come later", async () => {
    const [first, second] = heads;
    expect(await verifyAfter([first, 1, "21:59:59"], [second, 2, "21:01"])).toMatchObject({
      exitCode: 0,
      gaps: { heads: expect.stringMatching(/^Pending: the freeze head[^\n]*$/) },
    });
    expect((await verifyAfter([heads[2], 9, "12:00"])).checks.heads.status).toBe("passed");
  });

  test("at its close it is late", async () => {
    expect(await verifyAfter([heads[0], 1, "22:00:00"], [heads[1], 2, "21:01"])).toMatchObject(
      failedWith(`^Late: the deadline head of ${day(1)} [^\n]*$`),
    );
  });

  test("it is missing when only a stranger attested it", async () => {
    const stranger = `0x${"5".repeat(40)}`;
    expect(
      await verifyAfter([heads[0], 1, "21:01"], [heads[1], 2, "21:01", stranger]),
    ).toMatchObject(failedWith(`^Missing: the deadline head of ${day(2)} [^\n]*$`));
  });

  test("a second head for a session conflicts, even beside the right one", async () => {
    const other = { ...heads[0], head: hashOf("another log") };
    expect(
      await verifyAfter([heads[0], 1, "21:01"], [other, 1, "21:02"], [heads[1], 2, "21:01"]),
    ).toMatchObject(failedWith(`^Conflicting: .* says ${other.head}, which this log does not.$`));
  });
});
