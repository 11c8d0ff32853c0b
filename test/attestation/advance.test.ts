import { parseEther, parseGwei, toHex } from "viem";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { fund } from "../../devnet/chain/accounts.ts";
import { startAnvil } from "../../devnet/chain/anvil.ts";
import { advance } from "../../src/attestation/advance.ts";
import { describeAttester } from "../../src/attestation/health.ts";
import { SCHEMAS } from "../../src/attestation/schemas.ts";
import { rootStatement, subjectKey } from "../../src/attestation/statements.ts";
import { sha256Hex } from "../../src/core/hash.ts";
import { DAY_MS, MINUTE_MS } from "../../src/core/time.ts";
import {
  ATTESTER,
  attestedOnChain,
  createWorld,
  headAt,
  reportsUpTo,
  repriced,
  startSepolia,
} from "./fixture.ts";

let chain;
let snapshot;
beforeAll(async () => {
  chain = await startSepolia();
  await chain.rpc("evm_setAutomine", [false]);
});
afterAll(() => chain.stop());
beforeEach(async () => {
  snapshot = await chain.rpc("evm_snapshot");
});
afterEach(async () => {
  await chain.rpc("anvil_dropAllTransactions");
  await chain.rpc("evm_revert", [snapshot]);
  await chain.rpc("anvil_setNextBlockBaseFeePerGas", [toHex(1000)]);
});

const run = (world) => advance(world.attester());
const mine = () => chain.rpc("evm_mine");

function healthOf(world) {
  const terms = { address: ATTESTER, reserveWei: parseEther("0.1"), now: world.runtime.now() };
  return describeAttester(world.stored, terms);
}

/** Each owed statement is on chain once, nothing else is, and the record points at it. */
async function expectEachOnce(world) {
  const onChain = await attestedOnChain(chain);
  expect(onChain).toHaveLength(world.owed.length);
  for (const statement of world.owed) {
    const { uid, txHash } = world.recorded.get(subjectKey(statement)) ?? {};
    expect(onChain).toContainEqual({ uid, txHash, recipient: statement.recipient });
  }
  expect(world.stored.slots).toEqual([]);
}

/** Makes the chain report this block as its finalized one. */
function holdFinality(world, block) {
  world.intercept = (call, forward) =>
    forward(call.params?.[0] === "finalized" ? { ...call, params: [block, false] } : call);
}

function releaseFaults(world) {
  world.around = (_name, effect) => effect();
  world.intercept = (_call, forward) => forward();
}

test("heads go first, and reports follow in batches of at most 20", async () => {
  const world = createWorld(chain, { owed: [...reportsUpTo(45), headAt(3), headAt(9)] });
  await run(world);

  await expectEachOnce(world);
  const batches = Map.groupBy(await attestedOnChain(chain), ({ txHash }) => txHash);
  expect([...batches.values()].map((batch) => batch.length)).toEqual([2, 20, 20, 5]);
  expect(healthOf(world).state).toBe("ok");
});

test("an idle attester makes no call", async () => {
  const world = createWorld(chain);
  await run(world);
  const calls = [];
  world.intercept = (call, forward) => calls.push(call) && forward();
  await run(world);
  expect(calls).toEqual([]);
});

describe("killed before or after any step, it attests nothing twice and skips nothing", () => {
  const STEPS = ["save", "broadcast", "record", "save", "broadcast", "record", "save"];
  const deaths = STEPS.flatMap((name, step) =>
    ["before", "after"].map((when) => ({ name, step, when })),
  );

  test.each(deaths)("$when step $step, $name", async ({ name, step, when }) => {
    const world = createWorld(chain, { owed: [headAt(1), ...reportsUpTo(2)] });
    let steps = 0;
    // A dead process runs no catch block, so the step never returns.
    const diedAt = await new Promise((died) => {
      world.around = async (current, effect) => {
        if (steps++ !== step) return effect();
        if (when === "after") await effect();
        died(current);
        return new Promise(() => {});
      };
      run(world).then(() => died("nothing"));
    });
    expect(diedAt).toBe(name);

    releaseFaults(world);
    await run(world);
    await run(world);
    await expectEachOnce(world);
  });
});

describe("a transaction that is not mined", () => {
  test("is sent again when it was dropped", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.minesAtOnce = false;
    await run(world);
    await chain.rpc("anvil_dropAllTransactions");
    await run(world);
    await mine();
    await run(world);
    await expectEachOnce(world);
  });

  test("is outbid at the same nonce when the base fee has left it behind", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.minesAtOnce = false;
    await run(world);
    await chain.rpc("anvil_setNextBlockBaseFeePerGas", [toHex(parseGwei("20"))]);
    await mine();
    expect(await attestedOnChain(chain)).toEqual([]);

    world.runtime.nowMs += 2 * MINUTE_MS;
    await run(world);
    expect(world.stored.slots.map((slot) => slot.attempts.length)).toEqual([2]);
    await mine();
    await run(world);
    await expectEachOnce(world);
  });

  test("is not outbid without end on a chain that has halted", async () => {
    const world = createWorld(chain, { owed: [headAt(1)] });
    world.minesAtOnce = false;
    for (let tick = 0; tick < 16; tick++) {
      await run(world);
      world.runtime.nowMs += 2 * MINUTE_MS;
    }
    // 1.25^10 is the first raise past eight times the market's fee.
    expect(world.stored.slots[0].attempts).toHaveLength(11);
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: expect.stringContaining("waited 32 minutes"),
    });
  });

  test("gives its nonce up to a head", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(3) });
    world.minesAtOnce = false;
    await run(world);
    world.owed.push(headAt(1));
    await run(world);
    await mine();
    expect(await attestedOnChain(chain)).toMatchObject([{ recipient: headAt(1).recipient }]);

    await run(world);
    await mine();
    await run(world);
    await expectEachOnce(world);
  });

  test("may win against the head after all, which then goes without waiting for finality", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(3) });
    holdFinality(world, await chain.rpc("eth_blockNumber"));
    world.minesAtOnce = false;
    await run(world);
    world.owed.push(headAt(1));
    world.around = (name, effect) => (name === "broadcast" ? undefined : effect());
    await run(world);
    await mine();

    world.around = (_name, effect) => effect();
    await run(world);
    await mine();
    expect(await attestedOnChain(chain)).toHaveLength(4);
    releaseFaults(world);
    await run(world);
    await expectEachOnce(world);
  });

  test("is signed anew when the key was used elsewhere for its nonce", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.minesAtOnce = false;
    await run(world);
    await chain.rpc("anvil_dropAllTransactions");
    await chain.rpc("eth_sendTransaction", [
      { from: ATTESTER, to: ATTESTER, gasPrice: "0xffffff" },
    ]);
    await mine();
    world.minesAtOnce = true;
    await run(world);
    await expectEachOnce(world);
  });
});

test("nothing is recorded before it is final, so a reorg cannot leave a wrong UID", async () => {
  const world = createWorld(chain, { owed: reportsUpTo(2) });
  holdFinality(world, await chain.rpc("eth_blockNumber"));
  const beforeReorg = await chain.rpc("evm_snapshot");
  await run(world);
  const [orphaned] = await attestedOnChain(chain);
  expect(world.recorded.size).toBe(0);

  await chain.rpc("evm_revert", [beforeReorg]);
  await chain.rpc("evm_increaseTime", [3600]);
  await run(world);
  releaseFaults(world);
  await run(world);
  await expectEachOnce(world);
  expect((await attestedOnChain(chain))[0].uid).not.toBe(orphaned.uid);
});

describe("a faulty endpoint", () => {
  test("that fails after sending causes no second transaction", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.intercept = async (call, forward) => {
      const reply = await forward();
      if (call.method === "eth_sendRawTransaction") throw new Error("socket hang up");
      return reply;
    };
    await run(world);
    expect(healthOf(world).state).toBe("degraded");
    await run(world);
    await expectEachOnce(world);
    expect(healthOf(world).state).toBe("ok");
  });

  test("that hides a receipt causes no second attestation, and holds up no head", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.intercept = (call, forward) =>
      call.method === "eth_getTransactionReceipt" ? { result: null } : forward();
    await run(world);
    world.owed.push(headAt(1));
    await run(world);
    expect(await attestedOnChain(chain)).toHaveLength(3);
    expect(healthOf(world).state).toBe("degraded");

    releaseFaults(world);
    await run(world);
    await expectEachOnce(world);
  });

  test("that underestimates gas costs a reverted transaction, and the batch goes again", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    const isFirstBatch = () => world.runtime.logs.length === 0;
    world.intercept = (call, forward) =>
      call.method === "eth_estimateGas" && isFirstBatch() ? { result: "0x30000" } : forward();
    await run(world);
    expect(world.runtime.logs).toMatchObject([{ event: "attestation-reverted" }]);
    await expectEachOnce(world);
  });

  test("that is on a mainnet is refused before anything is signed", async () => {
    const mainnet = await startAnvil({ chainId: 1, startSeconds: 1_800_000_000 });
    const world = createWorld(mainnet, { owed: [headAt(1)] });
    await run(world).finally(() => mainnet.stop());
    expect(world.stored.slots).toEqual([]);
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: "The endpoint is on chain 1. Attestations go only to Sepolia (11155111).",
    });
  });
});

describe("at Sepolia's prices", () => {
  test.each([
    { capGas: 50_000_000, largest: 5 },
    { capGas: 6_000_000, largest: 2 },
    { capGas: 3_000_000, largest: 1 },
  ])("a cap of $capGas on estimates gives batches of $largest", async ({ capGas, largest }) => {
    const world = createWorld(chain, { owed: reportsUpTo(largest > 2 ? 21 : 5) });
    world.intercept = repriced(capGas);
    await run(world);

    await expectEachOnce(world);
    const batches = Map.groupBy(await attestedOnChain(chain), ({ txHash }) => txHash);
    expect(Math.max(...[...batches.values()].map((batch) => batch.length))).toBe(largest);
  });

  test("a cap that not even one report fits under fails health, and says what to do", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(2) });
    world.intercept = repriced(2_000_000);
    await run(world);
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: expect.stringMatching(/Add one with a higher cap.*allowance \(2000000\)/),
    });
  });
});

describe("a root", () => {
  const root = rootStatement({ reportsRoot: sha256Hex("root"), reportCount: 7 });

  test("goes before reports and outside their budget, and gives its nonce up to a head", async () => {
    const world = createWorld(chain, { owed: [...reportsUpTo(1), root], limits: { dailyGas: 0n } });
    world.minesAtOnce = false;
    await run(world);
    world.owed.push(headAt(1));
    world.minesAtOnce = true;
    await run(world);
    expect([...world.recorded.values()].map(({ kind }) => kind)).toEqual(["head", "root"]);
  });

  test("that has waited an hour fails health, with the cause", async () => {
    const world = createWorld(chain, { owed: [root], limits: { maxFeePerGas: 1n } });
    await run(world);
    expect(healthOf(world).state).toBe("degraded");
    world.runtime.nowMs += 60 * MINUTE_MS;
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: expect.stringMatching(/root of reports has waited 60 minutes.*cheaper gas/),
    });
  });

  test("whose schema an upgraded server has not registered holds up no report", async () => {
    const world = createWorld(chain, { owed: [root, ...reportsUpTo(2)] });
    const asksForRoot = ({ method, params }) =>
      method === "eth_call" && params[0].data.includes(SCHEMAS.root.uid.slice(2));
    world.intercept = (call, forward) => (asksForRoot(call) ? { result: "0x" } : forward());
    await run(world);
    expect(world.recorded.size).toBe(2);
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: 'The root schema is not registered. Run "trackrecord register-schemas".',
    });
  });
});

describe("limits", () => {
  test("an empty balance says so, and loses nothing", async () => {
    const world = createWorld(chain, { owed: [headAt(1), ...reportsUpTo(2)] });
    await fund(chain, [ATTESTER], 0n);
    await run(world);
    expect(healthOf(world)).toMatchObject({
      state: "failing",
      detail: expect.stringMatching(/holds 0 Sepolia ETH.*Fund it/),
    });
    await fund(chain, [ATTESTER]);
    await run(world);
    await expectEachOnce(world);
  });

  test("reports stop at the reserve, and heads go on from it", async () => {
    const world = createWorld(chain, { owed: reportsUpTo(20) });
    await fund(chain, [ATTESTER], parseEther("0.103"));
    await run(world);
    const reportCount = world.recorded.size;
    expect(reportCount).toBeGreaterThan(0);
    expect(reportCount).toBeLessThan(20);
    expect(world.stored.lastCheck.balanceWei).toBeGreaterThanOrEqual(parseEther("0.1"));

    await fund(chain, [ATTESTER], parseEther("0.05"));
    world.owed.push(headAt(1));
    await run(world);
    expect(world.recorded.size).toBe(reportCount + 1);
    expect(healthOf(world).state).toBe("failing");
  });

  test("reports stop at the day's gas budget, heads do not, and the next day goes on", async () => {
    const owed = reportsUpTo(5).map((report) => ({ ...report, isRequested: true }));
    const world = createWorld(chain, { owed, limits: { dailyGas: 2_000_000n } });
    await run(world);
    expect(world.recorded.size).toBe(3);
    expect(healthOf(world)).toMatchObject({
      state: "degraded",
      detail: expect.stringMatching(/budget is spent/),
    });

    world.owed.push(headAt(1));
    await run(world);
    expect(world.recorded.size).toBe(4);
    world.runtime.nowMs += DAY_MS;
    await run(world);
    await expectEachOnce(world);
  });

  test("reports wait for cheaper gas, and heads do not", async () => {
    const owed = [...reportsUpTo(1), headAt(1)];
    const world = createWorld(chain, { owed, limits: { maxFeePerGas: 1n } });
    await run(world);
    expect([...world.recorded.values()]).toMatchObject([{ kind: "head" }]);
    expect(healthOf(world).detail).toMatch(/wait for cheaper gas/);
  });
});
