import { type ChildProcess, spawn } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";

/**
 * Miniflare cannot stop workerd when this process is killed outright. Left running, it would share
 * the data folder with the next server. So a shell waits for our end of a pipe to close.
 */
export function endWorkerdWithThisProcess(): void {
  // Windows ends a process's children with it.
  if (process.platform === "win32") return;
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    child.once("spawn", () => {
      if (!child.spawnfile.endsWith("workerd")) return;
      const watcher = spawn("/bin/sh", ["-c", 'read _; kill -9 "$0"', String(child.pid)], {
        stdio: ["pipe", "ignore", "ignore"],
      });
      child.once("exit", () => watcher.kill());
    });
  });
}
