import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { problem } from "../../src/protocol/problem.ts";
import { ApiError, ConnectionError, createClient, JobError } from "../../src/sdk/index.ts";

const json =
  (body, status = 200, type = "application/json") =>
  (response) =>
    response.writeHead(status, { "content-type": type }).end(JSON.stringify(body));
const refusal = (code, extras) => {
  const body = problem(code, "Because.", extras);
  return json(body, body.status, "application/problem+json");
};
const hangUp = (response) => response.destroy();
const gatewayPage = (response) => response.writeHead(502).end("<html>Bad gateway</html>");
const cutShort = (response) => response.writeHead(200).end('{"graded":');
const silence = () => {};

/** A client of a server that gives these replies in turn, and then the last one for ever. */
async function clientOf(replies, options) {
  const server = createServer((_, response) =>
    (replies.length > 1 ? replies.shift() : replies[0])(response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const pauses = [];
  const url = `http://127.0.0.1:${server.address().port}/`;
  return {
    pauses,
    client: createClient({ url, sleep: async (ms) => pauses.push(ms), ...options }),
  };
}

test("passing faults are retried with a growing pause", async () => {
  const { client, pauses } = await clientOf([hangUp, gatewayPage, cutShort, json({ graded: 3 })]);
  expect(await client.getStats()).toEqual({ graded: 3 });
  expect(pauses).toEqual([250, 500, 1000]);
});

test("a rate limit is waited out for as long as the server asks", async () => {
  const { client, pauses } = await clientOf([
    refusal("rate-limited", { retryAfterSeconds: 7 }),
    json({}),
  ]);
  await client.getStats();
  expect(pauses).toEqual([7000]);
});

test("a refusal that a retry cannot mend is thrown at once", async () => {
  const { client, pauses } = await clientOf([refusal("late")]);
  await expect(client.getStats()).rejects.toBeInstanceOf(ApiError);
  expect(pauses).toEqual([]);
});

test("a server that never answers ends in a connection error", async () => {
  const { client, pauses } = await clientOf([silence], { timeoutMs: 20, retries: 1 });
  const error = await client.getStats().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConnectionError);
  expect(error.message).toMatch(/127\.0\.0\.1.*timed out/);
  expect(pauses).toHaveLength(1);
});

test("waiting for a job reports progress, and ends with its failure or with the time allowed", async () => {
  const running = json({ id: "j", state: "running", progress: { done: 1 } });
  const heard = [];
  const failing = await clientOf([
    running,
    json({ id: "j", state: "failed", error: "Sourcify is down." }),
  ]);
  const wait = failing.client.waitForJob("j", { onProgress: (progress) => heard.push(progress) });
  await expect(wait).rejects.toThrow("Job j failed. Sourcify is down.");
  expect(heard).toEqual([{ done: 1 }]);

  const endless = await clientOf([running]);
  await expect(endless.client.waitForJob("j", { maxWaitMs: 500 })).rejects.toBeInstanceOf(JobError);
});

test("a URL without a scheme is refused by name", () => {
  expect(() => createClient({ url: "localhost:8787" })).toThrow("`url` must be");
});
