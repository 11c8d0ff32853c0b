import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { ADMIN_TOKEN } from "../../devnet/world/description.ts";
import { cli } from "../support/cli.ts";
import { testAgent } from "../support/intents.ts";
import { startArena } from "../support/live-season.ts";

const folder = mkdtempSync(join(tmpdir(), "season-cli-"));
let arena;

beforeAll(async () => {
  arena = await startArena({ settings: { ATTESTER_KEY: "" } });
});

afterAll(async () => {
  await arena?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const season = (args, token = ADMIN_TOKEN) =>
  cli(["season", ...args, "--server", arena.worker.url], {
    env: { TRACKRECORD_ADMIN_TOKEN: token },
  });

function saved(changes) {
  const path = join(folder, "season.yaml");
  writeFileSync(path, stringify(arena.seasonFile({ id: "spring", ...changes })));
  return path;
}

test("a dry run shows what admission measured, and stores nothing", async () => {
  const { exitCode, stdout } = await season(["create", saved(), "--dry-run"]);
  expect(exitCode).toBe(0);
  expect(stdout).toContain(`spring would run from ${arena.day(1)} to ${arena.day(30)}.`);
  expect(stdout).toMatch(
    /^WETH +\$[23],\d{3}\S* +\d+ bps +\$\S+ on uniswap-v3 +\$\S+ on pancakeswap-v3$/m,
  );
  expect((await season(["list"])).stdout).toBe("No seasons.\n");
});

test("admission names each instrument that fails", async () => {
  const universe = arena.world.universe.slice(0, 4).map((each) => ({ ...each, decimals: 9 }));
  const { exitCode, stderr } = await season(["create", saved({ universe })]);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^error: Not admitted.*\n {2}WETH: .*18.*\n {2}cbBTC: .*8/);
});

test.each([
  [{ days: "a month" }, /Line \d+, days: "a month" is not a plain number/],
  [{ firstDay: "2020-01-01" }, /firstDay: Choose a day from/],
])("%j is bad usage", async (changes, message) => {
  const outcome = await season(["create", saved(changes)]);
  expect(outcome).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("only the operator may create, void or hide", async () => {
  const commands = [
    ["create", saved()],
    ["create", saved(), "--dry-run"],
    ["void", "spring", "--reason", "None"],
    ["hide", "spring", "--key", "ab".repeat(32), "--reason", "None"],
  ];
  for (const args of commands) {
    expect(await season(args, "")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("Set TRACKRECORD_ADMIN_TOKEN"),
    });
    expect(await season(args, "wrong")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("refused TRACKRECORD_ADMIN_TOKEN"),
    });
  }
});

test("a season is created, listed, shown, moderated and voided", async () => {
  const created = JSON.parse((await season(["create", saved(), "--json"])).stdout);
  expect(created).toMatchObject({ id: "spring", status: "open" });
  expect((await season(["create", saved()])).stderr).toContain("Season spring exists");
  expect((await season(["list"], "")).stdout).toMatch(/^spring +open /m);

  const agent = testAgent("rude");
  await arena.post("spring", agent.intent(created, { WETH: 3000 }));
  await arena.setClock(1, "21:00");
  const hidden = await season(["hide", "spring", "--key", agent.publicKey, "--reason", "Threats"]);
  expect(hidden.stdout).toContain("Hid the text of 1 intent, and of any that it sends later.");
  const barred = await season(["bar", "spring", "--key", agent.publicKey, "--reason", "Spam"]);
  expect(barred.stdout).toContain("The key is barred from spring");
  const entry = () => arena.get(`/seasons/spring/entries/${agent.publicKey}`);
  expect((await entry()).barredReason).toBe("Spam");
  await season(["bar", "spring", "--key", agent.publicKey, "--lift"]);
  expect((await entry()).barredReason).toBeNull();
  expect((await arena.get(`/seasons/spring/entries/${agent.publicKey}`)).name).toBe(
    "[hidden by the operator]",
  );

  expect((await season(["void", "spring", "--reason", "A bad\u001b[2J pool"])).exitCode).toBe(0);
  const { stdout } = await season(["show", "spring"], "");
  expect(stdout).toContain(created.manifestHash);
  expect(stdout).toMatch(/^Voided .*: A bad \[2J pool$/m);
  expect(stdout).toMatch(/ deadline +\d+ +not attested\n.* void /);
  expect(
    JSON.parse((await season(["list", "--status", "void", "--json"])).stdout).items,
  ).toHaveLength(1);
  expect((await season(["show", "autumn"])).stderr).toContain("no such season");
});
