import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";

const MEMORY_FILE_SYSTEM = "/dev/shm";

/** A container may have only 64 MiB there. */
const LEAST_FREE_BYTES = 2 ** 30;

/**
 * A folder in memory, where the system has room for one. workerd syncs every commit, and on a disk
 * that takes several times as long as the query.
 */
export function makeMemoryFolder(): { path: string; remove(): void } | undefined {
  if (!existsSync(MEMORY_FILE_SYSTEM)) return undefined;
  const { bavail, bsize } = statfsSync(MEMORY_FILE_SYSTEM);
  if (bavail * bsize < LEAST_FREE_BYTES) return undefined;

  const path = mkdtempSync(join(MEMORY_FILE_SYSTEM, "trackrecord-simulation-"));
  function remove(): void {
    process.off("exit", remove);
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
  process.on("exit", remove);
  return { path, remove };
}
