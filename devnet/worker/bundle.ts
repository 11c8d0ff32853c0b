import { buildWorker } from "../../scripts/build/worker.js";

const bundles = new Map<string, Promise<string>>();

/** One Worker script from an entry point, given relative to the project. Built once a process. */
export function bundleWorker(entry: string): Promise<string> {
  const bundle = bundles.get(entry) ?? buildWorker(entry).then(({ script }) => script);
  bundles.set(entry, bundle);
  return bundle;
}
