import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { applyMigrations } from "../../storage/apply-migrations.ts";
import { WORKER_BINDINGS } from "./bindings.ts";
import { readMigrations } from "./built-worker.ts";
import { queueRelay } from "./queue-consumers.ts";

const LOOPBACK = "127.0.0.1";

export interface MiniflareOptions {
  script: string;
  /** The folder of static files. */
  assets: string;
  /** Variables and secrets, as in docs/settings.md. */
  settings: Record<string, string>;
  /** A folder that keeps D1 and the Durable Objects across restarts. Without it nothing is kept. */
  storage?: string;
  /** Otherwise workerd evicts a Durable Object after 10 idle seconds of real time. */
  keepsIdleObjects?: boolean;
  host?: string;
  port?: number;
  /** Hears each line that the Worker logs. Without it they are dropped. */
  onLog?(line: string): void;
}

export interface RunningWorker {
  url: string;
  miniflare: Miniflare;
  d1: D1Database;
  /** Fires the cron trigger once, and waits for its tasks but not for the jobs that they queue. */
  cron(): Promise<void>;
  stop(): Promise<void>;
}

/** A Worker on workerd, with the bindings of wrangler.toml and a migrated database. */
export async function startMiniflare(options: MiniflareOptions): Promise<RunningWorker> {
  const { queueConsumers: _, ...bindings } = WORKER_BINDINGS;
  const objects = Object.entries(bindings.durableObjects).map(
    ([name, object]) =>
      [name, { ...object, unsafePreventEviction: options.keepsIdleObjects }] as const,
  );
  const worker = {
    ...bindings,
    durableObjects: Object.fromEntries(objects),
    // Durable Objects are stored under this name.
    name: "trackrecord",
    modules: true,
    script: options.script,
    assets: { directory: options.assets, routerConfig: { has_user_worker: true } },
    bindings: options.settings,
  };
  const listeningOn = (host: string, port: number) =>
    convertV4MiniflareOptions({
      workers: [worker, queueRelay()],
      host,
      port,
      cf: false,
      resourcePersistencePath: options.storage,
      handleStructuredLogs: ({ message }) => options.onLog?.(message),
    });
  const { host = LOOPBACK, port = 0 } = options;
  // A port that was asked for opens only after the migrations, since others may be waiting on it.
  const miniflare = new Miniflare(listeningOn(port === 0 ? host : LOOPBACK, 0));
  const openDatabase = async () => (await miniflare.getD1Database("DB")) as unknown as D1Database;

  try {
    await applyMigrations(await openDatabase(), readMigrations());
    if (port !== 0) await miniflare.setOptions(listeningOn(host, port));
    const url = (await miniflare.ready).origin;
    const d1 = await openDatabase();
    return {
      url,
      miniflare,
      d1,
      async cron() {
        const { outcome } = await (await miniflare.getWorker()).scheduled();
        if (outcome !== "ok") throw new Error(`The cron trigger ended with "${outcome}"`);
      },
      stop: () => miniflare.dispose(),
    };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
