import { join } from "node:path";
import { build } from "esbuild";
import { defined } from "../../src/core/errors.ts";
import { PROJECT_ROOT } from "./project-files.ts";

const bundles = new Map<string, Promise<string>>();

/** One Worker script from an entry point, given relative to the project. Built once a process. */
export function bundleWorker(entry: string): Promise<string> {
  const bundle = bundles.get(entry) ?? buildBundle(entry);
  bundles.set(entry, bundle);
  return bundle;
}

async function buildBundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(PROJECT_ROOT, entry)],
    absWorkingDir: PROJECT_ROOT,
    bundle: true,
    write: false,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  });
  return defined(outputFiles[0], "a bundle").text;
}
