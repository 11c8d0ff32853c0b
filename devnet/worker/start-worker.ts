import { join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";
import { applyMigrations } from "../../src/db/apply-migrations.ts";
import { type Database, openDatabase } from "../../src/db/database.ts";
import { bundleWorker } from "./bundle.ts";
import type { ClockSetting } from "./clock.ts";
import { PROJECT_ROOT, readMigrations } from "./project-files.ts";

export interface WorkerOptions {
  /** Variables and secrets, as in docs/settings.md. */
  settings?: Record<string, string>;
  clock?: ClockSetting;
  /** A folder that keeps D1 and the Durable Objects across restarts. Without it nothing is kept. */
  storage?: string;
  port?: number;
  /** Another wrapper of the real Worker, relative to the project. */
  entry?: string;
  /** Hears each line that the Worker logs. Without it they are dropped. */
  onLog?(line: string): void;
}

export interface LocalWorker {
  url: string;
  miniflare: Miniflare;
  d1: D1Database;
  db: Database;
  fetch(path: string, init?: RequestInit): Promise<Response>;
  /** Fires the cron trigger once, and waits for its tasks but not for the jobs that they queue. */
  cron(): Promise<void>;
  setClock(clock: ClockSetting): Promise<void>;
  stop(): Promise<void>;
}

/** The real Worker on workerd, with the bindings of wrangler.toml and a migrated database. */
export async function startWorker(options: WorkerOptions = {}): Promise<LocalWorker> {
  const { workerOptions } = unstable_getMiniflareWorkerOptions(join(PROJECT_ROOT, "wrangler.toml"));
  const { modulesRules: _, ...bindings } = workerOptions;
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      ...bindings,
      name: "trackrecord",
      modules: true,
      script: await bundleWorker(options.entry ?? "devnet/worker/entry.ts"),
      bindings: { NETWORK: "local", ...options.settings },
      host: "127.0.0.1",
      port: options.port ?? 0,
      cf: false,
      resourcePersistencePath: options.storage,
      handleStructuredLogs: ({ message }) => options.onLog?.(message),
    }),
  );

  try {
    const url = (await miniflare.ready).origin;
    const d1 = (await miniflare.getD1Database("DB")) as unknown as D1Database;
    const worker: LocalWorker = {
      url,
      miniflare,
      d1,
      db: openDatabase(d1),
      fetch: (path, init) => fetch(url + path, init),
      async cron() {
        const { outcome } = await (await miniflare.getWorker()).scheduled();
        if (outcome !== "ok") throw new Error(`The cron trigger ended with "${outcome}"`);
      },
      async setClock(clock) {
        const reply = await worker.fetch("/__devnet/clock", {
          method: "POST",
          body: JSON.stringify(clock),
        });
        await reply.json();
      },
      stop: () => miniflare.dispose(),
    };
    if (options.clock) await worker.setClock(options.clock);
    await applyMigrations(d1, readMigrations());
    return worker;
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
