#!/usr/bin/env node
// The installed command. The CLI is built for Node 20; only `serve` needs more, for Miniflare.
import { fileURLToPath } from "node:url";
import { findNode } from "./find-node.js";
import { runChild } from "./run-child.js";

const main = new URL("../dist/cli/main.js", import.meta.url);
const args = process.argv.slice(2);

function chooseNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  const runsCli = major > 21 || (major === 20 && minor >= 12);
  const isServing = args[0] === "serve" && !args.includes("--help") && !args.includes("-h");
  try {
    return runsCli && !isServing ? process.execPath : findNode();
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}

const node = chooseNode();
if (node === process.execPath) await import(main.href);
else runChild(node, [fileURLToPath(main), ...args]);
