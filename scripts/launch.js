// Runs a source file or a dependency's command on a Node that is new enough, installing first if needed.
// Usage: node scripts/launch.js [--no-install] <file.ts | command> [arguments]
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findNode } from "./find-node.js";
import { runChild } from "./run-child.js";

const root = join(dirname(fileURLToPath(import.meta.url)), "..");

/** Wrangler and Miniflare call home unless told not to. */
const OFFLINE = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

function installIfNeeded(env) {
  // npm writes this file last, so an interrupted install is done again.
  if (existsSync(join(root, "node_modules", ".package-lock.json"))) return;
  console.error("Installing dependencies...");
  const install = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: root,
    env,
    shell: process.platform === "win32",
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (install.status !== 0) throw new Error("`npm ci` failed; its output above says why.");
}

try {
  const words = process.argv.slice(2);
  const needsInstall = words[0] !== "--no-install";
  const [target, ...args] = needsInstall ? words : words.slice(1);
  const node = findNode();
  const path = [dirname(node), join(root, "node_modules", ".bin"), process.env.PATH];
  const env = { ...OFFLINE, ...process.env, PATH: path.join(delimiter) };

  if (needsInstall) installIfNeeded(env);
  if (/\.[jt]s$/.test(target)) runChild(node, [join(root, target), ...args], env);
  else runChild(target, args, env);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
