#!/usr/bin/env node
// The installed command. The CLI is built for Node 20; only `serve` needs more, for Miniflare.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findNode } from "./find-node.js";
import { runChild } from "./run-child.js";

const main = new URL("../dist/cli/main.js", import.meta.url);
const args = process.argv.slice(2);

/** It is optional, and npm also leaves it out when it installs on a Node too old for Miniflare. */
function requireMiniflare() {
  const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
  const wanted = readJson(new URL("../package.json", import.meta.url)).optionalDependencies
    .miniflare;
  const manifest = createRequire(main)
    .resolve.paths("miniflare")
    .map((folder) => join(folder, "miniflare", "package.json"))
    .find(existsSync);
  // Another program's Miniflare may be in reach, and take other options.
  if (manifest && readJson(manifest).version.split(".")[0] === wanted.split(".")[0]) return;
  throw new Error(
    `serve needs Miniflare, which npm leaves out with --omit=optional or on a Node before 22.19.
Install it beside trackrecord, with -g if trackrecord is global: npm install miniflare@${wanted}`,
  );
}

function chooseNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  const runsCli = major > 21 || (major === 20 && minor >= 12);
  const isServing = args[0] === "serve" && !args.includes("--help") && !args.includes("-h");
  try {
    if (isServing) requireMiniflare();
    return runsCli && !isServing ? process.execPath : findNode();
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}

const node = chooseNode();
if (node === process.execPath) await import(main.href);
else runChild(node, [fileURLToPath(main), ...args]);
