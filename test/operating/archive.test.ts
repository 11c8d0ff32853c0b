import { afterAll, expect, test } from "vitest";
import { rootOf } from "../../src/attestation/merkle.ts";
import { makeRootIfDue } from "../../src/attestation/roots.ts";
import { recordAttestations } from "../../src/attestation/store.ts";
import { DAY_MS } from "../../src/core/time.ts";
import { reportRoots } from "../../src/storage/schema/attestation.ts";
import { NOW_MS, startBareServer } from "../support/bare-server.ts";
import { addressNumber } from "../support/gradings.ts";

const server = await startBareServer({ CENSUS_SCOPE: "off" });
const { worker, plainClient: client } = server;
afterAll(() => worker.stop());

const scalar = async (query) => (await worker.d1.prepare(query).raw())[0][0];
const inD1 = () => scalar("select count(*) from reports where body <> ''");
const results = {
  tradedCents: 5,
  paidCents: 4,
  unknownTokenGainCents: 0,
  tradingResultCents: null,
};

async function attestRoot(nowMs) {
  await makeRootIfDue(worker.db, nowMs);
  const { root } = (await worker.db.select().from(reportRoots)).at(-1);
  const hashes = { uid: root, txHash: root, schemaUid: root };
  await recordAttestations(worker.db, [
    { kind: "root", subject: root, position: 0, chainId: 1, attester: addressNumber(9), ...hashes },
  ]);
  return root;
}

test("superseded reports move to R2, and every read gives what it gave before", async () => {
  const envelopes = [
    await server.grade(1, { score: 95 }),
    await server.grade(1, { score: null }),
    await server.grade(1, {
      score: 40,
      flags: ["sandwiched"],
      report: { accountType: "eoa", scope: "all", results },
    }),
    await server.grade(1, { score: 70 }),
  ];
  await attestRoot(NOW_MS);
  const readAll = () =>
    Promise.all([
      ...envelopes.map(({ reportHash }) => client.getReport(reportHash)),
      client.getWalletHistory(addressNumber(1)),
      worker.fetch("/v1/changes").then((reply) => reply.json()),
    ]);
  const before = await readAll();
  expect(before[0].anchor.proof.length).toBeGreaterThan(0);
  expect(before.at(-1).items).toHaveLength(4);

  await worker.cron();
  expect([await inD1(), await scalar("select count(*) from report_proofs")]).toEqual([1, 1]);
  expect(await readAll()).toEqual(before);
});

test("a report that is archived before its root is anchored all the same", async () => {
  const { reportHash, report, window } = await server.grade(2, { score: 95 });
  await server.grade(2, { score: 91 });
  await worker.cron();
  const root = await attestRoot(NOW_MS + DAY_MS);
  await worker.cron();

  const { anchor } = await client.getReport(reportHash);
  expect(rootOf({ ...report, ...window, reportHash }, anchor.proof)).toBe(root);
  expect([await inD1(), await scalar("select count(*) from report_proofs")]).toEqual([2, 2]);
});

test("a report that the bucket has lost is refused by name, and its summary stays", async () => {
  const { reportHash } = await server.grade(3, { score: 95 });
  await server.grade(3, { score: 91 });
  await worker.cron();
  const bucket = await worker.miniflare.getR2Bucket("BLOBS");
  const { objects } = await bucket.list({ prefix: `reports/${reportHash}` });
  await bucket.put(objects[0].key, "damaged");

  await expect(client.getReport(reportHash)).rejects.toThrow(/missing from the server's bucket/);
  expect((await client.getWalletHistory(addressNumber(3))).items).toHaveLength(2);
});
