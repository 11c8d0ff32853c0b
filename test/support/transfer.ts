import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cli } from "./cli.ts";

/** Runs `trackrecord export` or `import`. */
export function transfer(command, folder, url, adminToken, options = {}) {
  const env = { TRACKRECORD_ADMIN_TOKEN: adminToken };
  return cli([command, folder, "--server", url], { env, ...options });
}

export function recordsIn(folder, section) {
  const lines = readFileSync(join(folder, `${section}.ndjson`), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
