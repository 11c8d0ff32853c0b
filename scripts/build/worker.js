import { copyFileSync, existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), "..", "..");

const SWAGGER_FILES = [
  "swagger-ui-bundle.js",
  "swagger-ui-bundle.js.LICENSE.txt",
  "swagger-ui.css",
  "LICENSE",
  "NOTICE",
];

/** One Worker script from an entry point, given relative to the project. */
export async function buildWorker(entry) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: ROOT,
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  });
  return { script: outputFiles[0].text, metafile };
}

/** Fills the folder that wrangler.toml names for static assets, and gives its path. */
export function stageAssets() {
  const assets = join(ROOT, "dist", "assets");
  const source = dirname(createRequire(import.meta.url).resolve("swagger-ui-dist/package.json"));
  mkdirSync(join(assets, "swagger-ui"), { recursive: true });
  for (const name of SWAGGER_FILES) {
    const [from, to] = [join(source, name), join(assets, "swagger-ui", name)];
    if (existsSync(to) && statSync(to).mtimeMs >= statSync(from).ctimeMs) continue;
    // Test processes do this side by side, and none may see half a file.
    const draft = join(ROOT, "dist", `${name}.${process.pid}.tmp`);
    copyFileSync(from, draft);
    renameSync(draft, to);
  }
  return assets;
}
