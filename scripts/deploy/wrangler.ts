import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { PACKAGE_ROOT } from "../../src/cli/serve/built-worker.ts";

const manifest = createRequire(import.meta.url).resolve("wrangler/package.json");
const BIN = join(dirname(manifest), "bin", "wrangler.js");

const uploadSchema = z.object({
  type: z.literal("deploy"),
  version_id: z.string(),
  targets: z.array(z.string()),
});

/** Gives its standard output. What it prints is shown only if it fails. */
export async function runWrangler(...args: string[]): Promise<string> {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: PACKAGE_ROOT,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [stdout, stderr, [exitCode]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  if (exitCode === 0) return stdout;
  throw new Error(
    `\`wrangler ${args.slice(0, 2).join(" ")}\` failed.\n${(stdout + stderr).trim()}`,
  );
}

/** For a command that prints JSON. */
export async function queryWrangler(...args: string[]): Promise<unknown> {
  const stdout = await runWrangler(...args);
  // Notices, such as that a proxy is in use, may come first.
  return JSON.parse(stdout.slice(Math.max(0, stdout.search(/^[[{]/m))));
}

/** Uploads code and secrets as one version, and gives the Worker's URLs. Wrangler may ask questions. */
export async function uploadWorker(secrets: object, scratchFolder: string): Promise<string[]> {
  const secretsFile = join(scratchFolder, "secrets.json");
  const recordFile = join(scratchFolder, "record.jsonl");
  await writeFile(secretsFile, JSON.stringify(secrets), { mode: 0o600 });
  const child = spawn(process.execPath, [BIN, "deploy", "--secrets-file", secretsFile], {
    cwd: PACKAGE_ROOT,
    env: { ...process.env, WRANGLER_OUTPUT_FILE_PATH: recordFile },
    stdio: ["inherit", process.stderr, process.stderr],
  });
  const [exitCode] = await once(child, "close");
  if (exitCode !== 0) throw new Error("`wrangler deploy` failed. Its output above says why.");

  // It also exits with 0 when a question is answered with no.
  const lines = (await readFile(recordFile, "utf8")).trim().split("\n");
  const [upload] = lines.flatMap((line) => uploadSchema.safeParse(JSON.parse(line)).data ?? []);
  if (upload === undefined) throw new Error("`wrangler deploy` stopped without uploading.");
  return upload.targets.filter((target) => target.startsWith("https://"));
}
