import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { describeError } from "../../core/errors.ts";
import { SECOND_MS } from "../../core/time.ts";
import { UsageError } from "../io.ts";

/**
 * Holds a data folder until this process ends. Two servers on one folder would each run every season.
 * The lock is a process id, since one that expires (`proper-lockfile`) is lost by a paused server.
 */
export function lockFolder(folder: string, nowMs: number): void {
  const lock = join(folder, "serve.pid");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const holder = readHolder(lock, nowMs - uptime() * SECOND_MS);
    if (holder !== undefined) {
      throw new Error(`process ${holder} is serving it. If that is not so, delete ${lock}`);
    }
    writeFileSync(lock, String(process.pid), { flag: "wx" });
  } catch (error) {
    throw new UsageError(`Cannot keep data in ${folder}: ${describeError(error)}.`);
  }
  process.once("exit", () => rmSync(lock, { force: true }));
}

/** Removes a lock that a crash left behind. */
function readHolder(lock: string, bootMs: number): number | undefined {
  try {
    const pid = Number(readFileSync(lock, "utf8"));
    // Ids are used again after a reboot, and in a container each start has the same one.
    const isFromThisBoot = statSync(lock).mtimeMs > bootMs;
    if (isFromThisBoot && pid > 0 && pid !== process.pid && process.kill(pid, 0)) return pid;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    if (code !== "ESRCH") throw error;
  }
  rmSync(lock, { force: true });
  return undefined;
}
