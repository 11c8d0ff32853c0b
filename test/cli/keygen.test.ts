import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";

test("the key is private, and openssl finds the same public key in it", async () => {
  const file = join(newFolder(), "keys", "mine.pem");
  const { publicKey } = JSON.parse((await cli(["keygen", "--out", file, "--json"])).stdout);
  const { stdout } = await run("openssl", ["pkey", "-in", file, "-text_pub", "-noout"]);
  expect(`0x${stdout.split("pub:")[1].replace(/[\s:]/g, "")}`).toBe(publicKey);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a key is never overwritten or printed", async () => {
  const file = join(newFolder(), "mine.pem");
  const { stdout } = await cli(["keygen", file]);
  const pem = readFileSync(file, "utf8");
  expect(stdout).not.toContain(pem.split("\n")[1]);
  expect(await cli(["keygen", file])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("never overwritten"),
  });
  expect(readFileSync(file, "utf8")).toBe(pem);
});
