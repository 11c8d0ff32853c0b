import { expect, test } from "vitest";
import { connectSender } from "../../src/attestation/sender.ts";
import { endpointSchema } from "../../src/rpc/endpoint.ts";
import { testRuntime } from "../support/runtime.ts";

const SEPOLIA_ID = { result: "0xaa36a7" };

/** Each endpoint is a function from a method to its reply. Nothing leaves the process. */
async function connect(endpoints) {
  const asked = [];
  const runtime = testRuntime({
    async fetch(url, { body }) {
      const name = new URL(url).pathname.slice(1);
      const { method } = JSON.parse(body);
      asked.push(`${name} ${method}`);
      const reply = endpoints[name](method);
      return reply instanceof Response ? reply : Response.json(reply);
    },
  });
  const urls = Object.keys(endpoints).map((name) => `http://127.0.0.1/${name}`);
  const sender = await connectSender(
    urls.map((url) => endpointSchema.parse(url)),
    runtime,
  );
  return { sender, asked };
}

const sepolia = (reply) => (method) => (method === "eth_chainId" ? SEPOLIA_ID : reply());

test("a transaction goes to every Sepolia endpoint, and to no other", async () => {
  const { sender, asked } = await connect({
    mainnet: () => ({ result: "0x1" }),
    broken: sepolia(() => new Response("<html>Bad gateway</html>", { status: 502 })),
    working: sepolia(() => ({ result: "0x5208" })),
  });
  await sender.broadcast("0x02");
  expect(asked.filter((call) => call.includes("send"))).toEqual([
    "broken eth_sendRawTransaction",
    "working eth_sendRawTransaction",
  ]);
  expect(await sender.estimateGas("0x01", { to: "0x02", data: "0x" })).toBe(21_000n);
});

test("a transaction that the endpoint has already is no failure", async () => {
  const { sender } = await connect({
    one: sepolia(() => ({ error: { message: "already known" } })),
  });
  await expect(sender.broadcast("0x02")).resolves.toBeUndefined();
});

test.each([
  ["an error page", () => new Response("<html>Bad gateway</html>", { status: 502 }), "HTTP 502"],
  ["a redirect", () => Response.redirect("http://127.0.0.1/elsewhere"), "HTTP 302"],
  ["a reply over 1 MiB", () => ({ result: "0".repeat(2 ** 20) }), "size limit"],
  ["a reply with no result", () => ({}), "Invalid JSON-RPC response"],
  [
    "an error under HTTP 400",
    () => Response.json({ error: { code: -32000, message: "underpriced" } }, { status: 400 }),
    "underpriced",
  ],
])("%s is a failure with its cause", async (_case, reply, cause) => {
  const { sender } = await connect({ one: sepolia(reply) });
  await expect(sender.broadcast("0x02")).rejects.toThrow(cause);
});

test("an error never repeats the key in the endpoint's URL", async () => {
  const message = "project secret-api-key is over its quota";
  const { sender } = await connect({ "secret-api-key": sepolia(() => ({ error: { message } })) });
  await expect(sender.broadcast("0x02")).rejects.toThrow("project … is over its quota");
});

test.each([
  ["password", "http://operator:password-key@127.0.0.1/rpc", "password-key"],
  ["query", "http://127.0.0.1/rpc?key=query%2Bkey", "query%2Bkey"],
  ["query, once decoded", "http://127.0.0.1/rpc?key=query%2Bkey", "query+key"],
])("an error never repeats a key from the URL's %s", async (_place, url, key) => {
  const answer = sepolia(() => ({ error: { message: `project ${key} is over its quota` } }));
  const runtime = testRuntime({
    fetch: async (_url, { body }) => Response.json(answer(JSON.parse(body).method)),
  });
  const sender = await connectSender([endpointSchema.parse(url)], runtime);
  await expect(sender.broadcast("0x02")).rejects.toThrow("project … is over its quota");
});
