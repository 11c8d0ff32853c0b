import { PAGES_PREFIX } from "../../../src/history/pages.ts";
import { type Actor, reachOut } from "./actor.ts";

const LATENCY_MS = 20;

/** The real R2, whose requests may fail and whose evidence may be gone. Each run has its own keys. */
export function faultyBucket(real: R2Bucket, actor: Actor): R2Bucket {
  const { injector, timers, beginning } = actor.platform;
  const prefix = `${beginning.runId}/`;

  function send<T>(request: string, run: () => Promise<T>): Promise<T> {
    return reachOut(actor, request, async () => {
      if (injector.injects("r2:error", `${actor.name} ${request}`))
        throw new Error("R2: internal error");
      return timers.after(LATENCY_MS, run);
    });
  }

  const bucket = {
    async get(key: string) {
      if (key.startsWith(PAGES_PREFIX) && injector.injects("r2:evicted", key)) return null;
      const bytes = await send(`get ${key}`, async () => (await real.get(prefix + key))?.bytes());
      return bytes === undefined ? null : { bytes: async () => bytes };
    },
    put: (key: string, bytes: Uint8Array) =>
      send(`put ${key}`, async () => void (await real.put(prefix + key, bytes))),
    delete: (keys: string | string[]) =>
      send(`delete ${keys}`, () => real.delete([keys].flat().map((key) => prefix + key))),
    list: (options: { prefix: string }) =>
      send(`list ${options.prefix}`, async () => {
        const { objects } = await real.list({ prefix: prefix + options.prefix });
        return { objects: objects.map(({ key }) => ({ key: key.slice(prefix.length) })) };
      }),
  };
  return bucket as unknown as R2Bucket;
}
