import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { PACKAGE_ROOT } from "../../src/cli/serve/package-files.ts";

export interface Wrangler {
  /** Shows its output on standard error, and lets it ask questions. */
  run(...args: string[]): Promise<void>;
  /** For a command that prints JSON. */
  query(...args: string[]): Promise<unknown>;
}

export class WranglerError extends Error {
  override name = "WranglerError";
}

const manifest = createRequire(import.meta.url).resolve("wrangler/package.json");
const BIN = join(dirname(manifest), "bin", "wrangler.js");

function failed(args: readonly string[], output: string): WranglerError {
  const command = args.slice(0, 2).filter((word) => !word.startsWith("-"));
  return new WranglerError(`\`wrangler ${command.join(" ")}\` failed. ${output.trim()}`);
}

export const wrangler: Wrangler = {
  async run(...args) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: PACKAGE_ROOT,
      stdio: ["inherit", process.stderr, process.stderr],
    });
    const [exitCode] = await once(child, "close");
    if (exitCode !== 0) throw failed(args, "Its output above says why.");
  },

  async query(...args) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: PACKAGE_ROOT,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const [stdout, stderr, [exitCode]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    if (exitCode !== 0) throw failed(args, stdout + stderr);
    // Notices, such as that a proxy is in use, may come first.
    return JSON.parse(stdout.slice(Math.max(0, stdout.search(/^[[{]/m))));
  },
};
