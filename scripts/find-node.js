// Plain JavaScript, because it has to run on the old Node that it replaces.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const MINIMUM = { major: 22, minor: 19 };
const CONDA_PACKAGE = "nodejs=24";
const CONDA_TOOLS = ["micromamba", "mamba", "conda"];

function isNewEnough(version) {
  const [major, minor] = version.split(".").map(Number);
  // Node 23 is numerically newer than 22.19 but older in features.
  return major === MINIMUM.major ? minor >= MINIMUM.minor : major >= 24;
}

/** The path of a Node that can run Trackrecord, installed from conda-forge if need be. */
export function findNode() {
  if (isNewEnough(process.versions.node)) return process.execPath;

  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const prefix = join(cache, "trackrecord", "node-24");
  const node = join(prefix, process.platform === "win32" ? "node.exe" : "bin/node");
  if (existsSync(node)) return node;

  const needed =
    `Trackrecord needs Node ${MINIMUM.major}.${MINIMUM.minor} or 24 and later, ` +
    `and this is Node ${process.versions.node}.`;
  const tool = CONDA_TOOLS.find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!tool) throw new Error(`${needed} Install Node 24 from https://nodejs.org and try again.`);

  console.error(`${needed} Installing Node 24 with ${tool} into ${prefix}, once.`);
  mkdirSync(dirname(prefix), { recursive: true });
  const options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"];
  spawnSync(tool, ["create", ...options, "--prefix", prefix, CONDA_PACKAGE], {
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (existsSync(node)) return node;
  throw new Error(`${tool} could not install Node 24. Install it from https://nodejs.org.`);
}
