import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { createClient } from "../../src/sdk/index.ts";
import { apiKeys } from "../../src/storage/schema/service.ts";
import { NOW_MS, startBareServer } from "../support/bare-server.ts";
import { addressNumber } from "../support/gradings.ts";

let server;
beforeAll(async () => {
  server = await startBareServer();
});
afterAll(() => server?.worker.stop());
afterEach(() => server.api.expectNoFaults());

/** Every one of these comes from the same IP address, as callers on other Workers do. */
const holderOf = ({ key }) =>
  createClient({ url: server.worker.url, fetch: server.api.fetch, retries: 0, apiKey: key });

async function countAccepted(client, wallets) {
  const outcomes = [];
  for (const n of wallets) {
    outcomes.push(
      await client.requestGrade(addressNumber(n)).then(
        () => null,
        (error) => error,
      ),
    );
  }
  const refusals = outcomes.filter(Boolean);
  return { accepted: outcomes.length - refusals.length, refusal: refusals[0]?.problem };
}

test("each key has its own rate, which starts again each minute", async () => {
  const small = holderOf(await server.admin("/keys", { name: "Small", requestsPerMinute: 2 }));
  const large = holderOf(await server.admin("/keys", { name: "Large", requestsPerMinute: 65 }));
  await server.worker.setClock({ nowMs: NOW_MS + 45_000, frozen: true });

  expect(await countAccepted(small, [1, 1, 1])).toMatchObject({
    accepted: 2,
    refusal: {
      code: "rate-limited",
      retryAfterSeconds: 15,
      detail: expect.stringContaining("may send 2"),
    },
  });
  expect((await countAccepted(large, Array(66).fill(1))).accepted).toBe(65);
  expect((await countAccepted(server.client, [1])).accepted).toBe(1);
  await server.worker.setClock({ nowMs: NOW_MS + 60_000, frozen: true });
  expect((await countAccepted(small, [1, 1, 1])).accepted).toBe(2);
});

test("each key has its own number of waiting jobs", async () => {
  const holder = holderOf(await server.admin("/keys", { name: "Patient", openJobs: 33 }));
  const wallets = Array.from({ length: 34 }, (_, n) => 100 + n);
  expect(await countAccepted(holder, wallets)).toMatchObject({
    accepted: 33,
    refusal: { detail: expect.stringContaining("33 jobs") },
  });
});

test("a key is shown once and never stored, and is refused once revoked", async () => {
  const issued = await server.admin("/keys", { name: "Brief" });
  const { key, ...record } = issued;
  expect((await server.admin("/keys")).items).toContainEqual(record);
  expect(JSON.stringify(await server.worker.db.select().from(apiKeys))).not.toContain(key.slice(4));
  expect((await holderOf(issued).getStats()).network).toBe("local");

  await server.admin(`/keys/${issued.id}/revoke`, {});
  await expect(holderOf(issued).getStats()).rejects.toThrow("was revoked");
  expect((await server.admin("/keys")).items).not.toContainEqual(
    expect.objectContaining({ id: issued.id }),
  );
  expect(await server.admin("/keys/999/revoke", {})).toMatchObject({ code: "not-found" });
});

test("an unknown key is refused, any other token is ignored, and no key opens an admin route", async () => {
  await expect(holderOf({ key: `trk_${"0".repeat(48)}` }).getStats()).rejects.toThrow(
    "did not issue",
  );
  expect(() => holderOf({ key: "secret\nvalue" })).toThrow(/^`apiKey` must be/);
  const statusWith = async (path, token) =>
    (await server.worker.fetch(path, { headers: { authorization: `Bearer ${token}` } })).status;
  expect(await statusWith("/v1/backtest", "a-gateways-own-token")).toBe(200);
  const { key } = await server.admin("/keys", { name: "Curious" });
  expect(await statusWith("/v1/admin/keys", key)).toBe(401);
});
