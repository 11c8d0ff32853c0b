import { generateKeyPairSync, verify } from "node:crypto";
import { inspect } from "node:util";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { bundleWorker } from "../../devnet/worker/bundle.ts";
import {
  createClient,
  defineAgent,
  generateKey,
  importKey,
  runAgent,
} from "../../src/sdk/index.ts";
import { sharedDemo } from "../support/world.ts";
import { lastCloseAgent } from "./agent-worker.ts";

const pemOf = (key, options) => key.export({ type: "pkcs8", format: "pem", ...options });

describe("keys", () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const pem = pemOf(privateKey);
  const hexOf = (part) =>
    Buffer.from(privateKey.export({ format: "jwk" })[part], "base64url").toString("hex");

  test.each([
    ["as written", pem],
    ["with CRLF and a BOM", `\ufeff${pem.replaceAll("\n", "\r\n")}`],
    ["on one line of an environment file", pem.replaceAll("\n", "\\n")],
    ["as its seed", `0x${hexOf("d")}\n`],
  ])("a key from node:crypto is read %s", async (_, text) => {
    const key = await importKey(text);
    const signature = Buffer.from((await key.sign(Buffer.from("hello"))).slice(2), "hex");
    expect(key.publicKey).toBe(`0x${hexOf("x")}`);
    expect(verify(null, Buffer.from("hello"), publicKey, signature)).toBe(true);
    expect(key.toPem()).toBe(pem);
  });

  test.each([
    [pemOf(generateKeyPairSync("x25519").privateKey), "not an Ed25519 private key"],
    [publicKey.export({ type: "spki", format: "pem" }), "This PUBLIC KEY is not"],
    [pemOf(privateKey, { cipher: "aes-128-cbc", passphrase: "open" }), "passphrase"],
    ["", "neither a PEM"],
  ])("what is not such a key is refused by name (%#)", async (text, cause) => {
    await expect(importKey(text)).rejects.toThrow(cause);
  });

  test("printing a key does not show its secret", async () => {
    const key = await importKey(pem);
    const printed = inspect(key, { depth: null }) + JSON.stringify(key);
    expect(printed).not.toContain(hexOf("d"));
    expect(printed).not.toContain(pem.split("\n")[1]);
  });
});

describe("the runner", () => {
  let demo, client;
  beforeAll(async () => {
    demo = await sharedDemo();
    client = createClient({ url: demo.url });
  });

  test("it hands the agent the closes, submits once a session, and keeps the receipt", async () => {
    const kept = [];
    const options = { key: await generateKey(), keepReceipt: (receipt) => void kept.push(receipt) };
    const { items } = await client.listCloses(demo.openSeasonId, { instrumentId: "WETH" });

    expect((await runAgent(client, lastCloseAgent, { ...options, dryRun: true })).status).toBe(
      "checked",
    );
    const first = await runAgent(client, lastCloseAgent, options);
    expect(first.intent.allocations[0].thesis).toContain(String(Number(items.at(-1).price) / 1e18));
    expect(await runAgent(client, lastCloseAgent, options)).toMatchObject({
      status: "already-submitted",
      intentHash: first.receipt.intentHash,
    });
    const second = await runAgent(client, lastCloseAgent, { ...options, replace: true });
    expect(kept).toEqual([first.receipt, second.receipt]);
    expect(kept.map((receipt) => receipt.sequence)).toEqual([1, 2]);
  });

  test("a thesis that breaks the rules is refused with each fault, before anything is sent", async () => {
    const methods = new Set();
    const watched = createClient({
      url: demo.url,
      fetch: (url, init) => methods.add(init.method) && fetch(url, init),
    });
    const reckless = defineAgent({
      name: "reckless",
      needs: [],
      run: () => ({
        allocations: [
          { instrumentId: "WETH", weightBps: 9000, thesis: "Returns here are guaranteed for all." },
        ],
        declined: "Nothing.",
        blindSpots: "It cannot see the future, or the past.",
      }),
    });
    const { problem } = await runAgent(watched, reckless, { key: await generateKey() }).catch(
      (error) => error,
    );
    expect(problem.errors.map((error) => error.field).sort()).toEqual([
      "allocations[0].thesis",
      "allocations[0].weightBps",
      "declined",
    ]);
    expect([...methods]).toEqual(["GET"]);
  });

  test("it runs on workerd", async () => {
    const miniflare = new Miniflare(
      convertV4MiniflareOptions({
        modules: true,
        script: await bundleWorker("test/sdk/agent-worker.ts"),
        compatibilityDate: "2026-12-01",
        bindings: { SERVER: demo.url },
        cf: false,
      }),
    );
    onTestFinished(() => miniflare.dispose());
    const { receipt } = await (await fetch(await miniflare.ready)).json();
    expect((await client.getEntry(receipt.seasonId, receipt.publicKey)).sealed.intentHash).toBe(
      receipt.intentHash,
    );
  });
});
