// exports/1.tar.gz is `trackrecord export` of the storage in 0.1.0.tar.gz. It is never made again:
// a failure here calls for the import to convert the older format.
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { keyOf } from "../../devnet/chain/accounts.ts";
import { ADMIN_TOKEN, startBareServer } from "../support/bare-server.ts";
import { cli } from "../support/cli.ts";
import { addressNumber } from "../support/gradings.ts";
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";
import { recordsIn, transfer } from "../support/transfer.ts";

const server = await startBareServer({ CENSUS_SCOPE: "off", ARENA_KEY: keyOf("arena") });
const { worker, plainClient: client } = server;
afterAll(() => worker.stop());

test("an export of format 1 is imported, and its reports and seasons verify", async () => {
  const folder = newFolder();
  await run("tar", ["-xzf", join(import.meta.dirname, "exports/1.tar.gz"), "-C", folder]);
  expect(await transfer("import", folder, worker.url, ADMIN_TOKEN)).toMatchObject({ exitCode: 0 });

  const reports = recordsIn(folder, "reports");
  expect(reports).toHaveLength(3);
  const subjects = [
    ...reports.map(({ reportHash }) => ["report", `${worker.url}/v1/reports/${reportHash}`]),
    ...["stored", "stored-2"].map((id) => ["season", `${worker.url}/v1/arena/seasons/${id}`]),
  ];
  for (const subject of subjects) {
    const { exitCode, stdout, stderr } = await cli(["verify", ...subject, "--offline"]);
    expect(exitCode, stdout + stderr).toBe(0);
  }
  const [{ address }] = recordsIn(folder, "baselines");
  expect((await client.getDiff(address)).baseline).not.toBeNull();
  expect((await client.listAgents({ q: "drifting" })).items).toMatchObject([{ wallet: address }]);
  expect((await client.getLeaderboard()).items).toHaveLength(2);
});

test("a report that was archived in the first form is still served", async () => {
  const wallet = addressNumber(77);
  const { reportHash, report } = await server.grade(77, { score: 40 });
  await server.grade(77, { score: 90 });
  const at = "2026-12-01T00:00:00.000Z";
  const values = [
    reportHash,
    at,
    8453,
    wallet,
    "eoa",
    40,
    "F",
    [],
    80,
    false,
    7,
    "safe",
    "all",
    1,
    2,
    3,
    4,
  ];
  const id = await worker.d1
    .prepare(
      "update reports set body = '', details = '{}', summary = ? where hash = ? returning id",
    )
    .bind(JSON.stringify({ methodVersion: "tr-2.0", txCount: 9, values }), reportHash)
    .first("id");
  const content = {
    details: { window: { toBlock: 7 } },
    body: JSON.stringify(report),
    proof: null,
  };
  const bucket = await worker.miniflare.getR2Bucket("BLOBS");
  await bucket.put(
    `reports/${reportHash}/${id}`,
    new Uint8Array(gzipSync(JSON.stringify(content))),
  );

  expect(await client.getReport(reportHash)).toMatchObject({ report, window: { toBlock: 7 } });
  expect((await client.getWalletHistory(wallet)).items[1]).toEqual({
    reportHash,
    generatedAt: at,
    methodVersion: "tr-2.0",
    chainId: 8453,
    wallet,
    account: "eoa",
    score: 40,
    grade: "F",
    flags: [],
    txCount: 9,
    weightMeasured: 80,
    thinEvidence: false,
    toBlock: 7,
    accountType: "safe",
    scope: "all",
    tradedCents: 1,
    paidCents: 2,
    unknownTokenGainCents: 3,
    tradingResultCents: 4,
  });
});
