// Services that are asked only now and then. Cron tests each, so that health can name one that is
// down before a wallet needs it.
import { eq } from "drizzle-orm";
import { sha256Hex } from "../core/hash.ts";
import type { Runtime } from "../core/runtime.ts";
import { isoTime, MINUTE_MS } from "../core/time.ts";
import type { HealthPart } from "../protocol/health.ts";
import type { Database } from "../storage/database.ts";
import { sourceChecks } from "../storage/schema/service.ts";
import type { CronTask } from "./types.ts";

const CHECK_EVERY_MS = 10 * MINUTE_MS;
const FAILING_AFTER_MS = 15 * MINUTE_MS;

export interface CheckedSource {
  name: string;
  url: string;
  /** What the operator can do when it fails. */
  advice: string;
  /** Gives a sentence on what is wrong, without the URL, or nothing when the source answers. */
  findFault(): Promise<string | undefined>;
  /** Called when the URL has changed, or the source answers again. */
  onFreshStart?(): Promise<unknown>;
}

/** The last check of this URL. */
async function readCheck(db: Database, { name, url }: CheckedSource) {
  const row = await db.select().from(sourceChecks).where(eq(sourceChecks.name, name)).get();
  return row?.urlHash === sha256Hex(url) ? row : undefined;
}

/** A source that fails, or whose URL is new, is tested at every tick. */
export function sourceCheckTask(db: Database, runtime: Runtime, source: CheckedSource): CronTask {
  return {
    name: `check:${source.name}`,
    everyMs: 0,
    async run() {
      const last = await readCheck(db, source);
      const nowMs = runtime.now();
      if (last?.fault === null && nowMs - last.checkedAt < CHECK_EVERY_MS) return "done";

      const fault = (await source.findFault()) ?? null;
      const hasRecovered = last?.fault && fault === null;
      if (!last || hasRecovered) await source.onFreshStart?.();
      const set = {
        urlHash: sha256Hex(source.url),
        checkedAt: nowMs,
        answeredAt: fault === null ? nowMs : (last?.answeredAt ?? null),
        fault,
      };
      await db
        .insert(sourceChecks)
        .values({ name: source.name, ...set })
        .onConflictDoUpdate({ target: sourceChecks.name, set });
      return "done";
    },
  };
}

export async function sourceHealth(db: Database, source: CheckedSource): Promise<HealthPart> {
  const { name } = source;
  const last = await readCheck(db, source);
  if (!last) return { name, state: "ok", detail: "Cron has not tested it yet." };
  const { checkedAt, answeredAt, fault } = last;
  if (fault === null) return { name, state: "ok", detail: `It answered at ${isoTime(checkedAt)}.` };

  const isBrief = answeredAt !== null && checkedAt - answeredAt < FAILING_AFTER_MS;
  if (isBrief) return { name, state: "degraded", detail: fault };
  return { name, state: "failing", detail: `${fault} ${source.advice}` };
}
