// Has this version write a small database, two seasons and an attester's state, and packs them.
// Usage: node scripts/launch.js test/stored/make-fixture.ts
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { keyOf } from "../../devnet/chain/accounts.ts";
import { GUESTS } from "../../devnet/demo/guests.ts";
import { LocalStack } from "../../devnet/demo/local-stack.ts";
import { playUntil } from "../../devnet/demo/seasons.ts";
import { serveSepoliaGateway } from "../../devnet/demo/sepolia-gateway.ts";
import { checkDiff, gradeNow, takeCensus } from "../../devnet/demo/wallets.ts";
import { startWorker } from "../../devnet/worker/start-worker.ts";
import { CHARACTERS } from "../../devnet/world/characters/index.ts";
import { openWorld } from "../../devnet/world/open-world.ts";
import manifest from "../../package.json" with { type: "json" };
import { createSeasonRoute } from "../../src/protocol/arena/admin-routes.ts";
import { callRoute } from "../../src/sdk/call-route.ts";
import { importKey, runAgent } from "../../src/sdk/index.ts";

const PRESENT_SECONDS = Date.UTC(2026, 11, 1, 12) / 1000;
const GRADED = [CHARACTERS.carelessApprover, CHARACTERS.wrongTier, CHARACTERS.quiet].map(
  ({ wallet }) => wallet,
);
const SEASON_DAYS = 3;

async function enter(stack, seasonId) {
  const [guest] = GUESTS;
  const key = await importKey(keyOf(guest.name));
  return (await runAgent(stack.client, guest, { key, seasonId })).receipt;
}

/** Gives what the public was told, which every later version must still say. */
async function play(stack) {
  const { world, client, worker } = stack;
  await stack.jumpTo(PRESENT_SECONDS - SEASON_DAYS * 86_400);
  await takeCensus(stack);
  await checkDiff(stack, CHARACTERS.drifter.wallet);
  const universe = world.description.universe.slice(0, 4);
  const body = { id: "stored", days: SEASON_DAYS, autoRenew: true, universe };
  await callRoute(stack.operator, createSeasonRoute, { body });
  const filled = await enter(stack, "stored");
  await playUntil(stack, PRESENT_SECONDS);
  const sealed = await enter(stack, "stored-2");

  for (const wallet of GRADED) await gradeNow(stack, wallet);
  await worker.cron();
  const envelopes = await Promise.all(GRADED.map((wallet) => client.getWalletReport(wallet)));
  const { items: ranks } = await client.getSeasonLeaderboard("stored");
  return {
    nowMs: stack.nowSeconds() * 1000,
    reports: envelopes.map(({ report, reportHash, attestation }) => ({
      wallet: report.wallet,
      reportHash,
      attestation,
    })),
    diff: {
      wallet: CHARACTERS.drifter.wallet,
      message: (await client.getDiff(CHARACTERS.drifter.wallet)).message,
    },
    ranks: ranks.map(({ publicKey, rank, scoreBps }) => ({ publicKey, rank, scoreBps })),
    receipts: { filled, sealed },
    attesterEth: /holds (\S+)/.exec((await client.getHealth()).attester.detail)[1],
  };
}

/** Folds each write-ahead log into its file, and leaves out Miniflare's own caches. */
function pack(storage, archive) {
  const databases = globSync("{d1,do,r2}/**/*.sqlite", { cwd: storage }).sort();
  const files = [...databases, ...globSync("r2/*/blobs/*", { cwd: storage }).sort()];
  for (const file of databases) {
    using db = new DatabaseSync(join(storage, file));
    db.exec("pragma wal_checkpoint(truncate)");
  }
  const anonymous = ["--owner=0", "--group=0", "--numeric-owner"];
  execFileSync("tar", ["-czf", archive, ...anonymous, "-C", storage, "published.json", ...files]);
}

const storage = mkdtempSync(join(tmpdir(), "trackrecord-stored-"));
const world = await openWorld(PRESENT_SECONDS);
const settings = {
  ...world.description.settings,
  SEPOLIA_RPC_URLS: await serveSepoliaGateway(world.chains.sepolia),
  CENSUS_SCOPE: "watchlist",
};
const worker = await startWorker({ entry: "devnet/demo/entry.ts", settings, storage });
const published = await play(new LocalStack(world, worker));
await Promise.all([worker.stop(), world.stop()]);

const archive = join(import.meta.dirname, `${manifest.version}.tar.gz`);
writeFileSync(join(storage, "published.json"), JSON.stringify(published));
pack(storage, archive);
rmSync(storage, { recursive: true });
console.log(`Wrote ${archive}`);
// The Sepolia gateway would keep listening.
process.exit();
