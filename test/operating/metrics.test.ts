import { expect, onTestFinished, test } from "vitest";
import { startRpcProxy } from "../../devnet/faults/rpc-proxy.ts";
import { newJobRow } from "../../src/jobs/job-rows.ts";
import { createClient } from "../../src/sdk/client.ts";
import { jobs } from "../../src/storage/schema/service.ts";
import { ADMIN_TOKEN, NOW_MS, startBareServer } from "../support/bare-server.ts";
import { addressNumber } from "../support/gradings.ts";
import { startSmallChain } from "../support/small-chain.ts";

const LINE = /^(# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]*"(,\w+="[^"]*")*\})? [\d.]+)$/;

test("/metrics needs the token, and counts what the endpoint and the database saw", async () => {
  const chain = await startSmallChain(8453, []);
  const proxy = await startRpcProxy(chain.url);
  const settings = { BASE_RPC_URLS: `${proxy.url}/s3cret`, ATTESTER_KEY: "1".repeat(64) };
  const { worker, grade } = await startBareServer(settings);
  onTestFinished(() => Promise.all([worker.stop(), proxy.stop(), chain.stop()]));
  expect((await worker.fetch("/metrics")).status).toBe(401);

  await createClient({ url: worker.url }).grade(addressNumber(1000));
  await grade(1, { score: 95, atMs: NOW_MS - 60_000 });
  await grade(1, { score: 90 });
  const subject = { kind: "grade", chainId: 8453, address: addressNumber(2) };
  await worker.db.insert(jobs).values(newJobRow("waiting", subject, "backlog", NOW_MS - 90_000));

  const reply = await worker.fetch("/metrics", {
    headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
  });
  expect(reply.headers.get("content-type")).toContain("text/plain; version=0.0.4");
  const text = await reply.text();
  expect(text).not.toContain("s3cret");
  const lines = text.trimEnd().split("\n");
  expect(lines.filter((line) => !LINE.test(line))).toEqual([]);

  const values = Object.fromEntries(
    lines.map((line) => line.replace("trackrecord_", "").split(" ")),
  );
  const calls = proxy.requests.flatMap((request) => request.calls).length;
  expect(values).toMatchObject({
    'jobs_open{lane="backlog"}': "1",
    'oldest_job_age_seconds{lane="backlog"}': "90",
    'oldest_job_age_seconds{lane="people"}': "0",
    'jobs_ended_total{kind="grade",outcome="done"}': "1",
    'wallets{state="not-rated"}': "1",
    reports_total: "3",
    reports_to_archive: "1",
    'rpc_calls_today{chain="base"}': String(calls),
    'rpc_calls_total{chain="base",endpoint="1",lane="light"}': String(calls),
    'attestation_lag_seconds{kind="report"}': "60",
    'health{part="cron"}': "2",
  });
});
