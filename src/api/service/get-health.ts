import { isoTime, SECOND_MS } from "../../core/time.ts";
import { cronHealth } from "../../jobs/task-health.ts";
import { readBacklog } from "../../jobs/upkeep.ts";
import type { Health, HealthPart } from "../../protocol/health.ts";
import { readStorage } from "../../storage/storage.ts";
import { isSwitchedOn } from "../../storage/switches.ts";
import type { Services } from "../services.ts";

export async function getHealth(services: Services): Promise<Health> {
  const { db, runtime, network } = services;
  const nowMs = runtime.now();
  const [backlog, isPaused, storage, cron, features, attester] = await Promise.all([
    readBacklog(db),
    isSwitchedOn(db, "grading-paused"),
    readStorage(db),
    cronHealth(db, nowMs),
    services.sourceHealth(),
    services.attesterHealth(),
  ]);

  const sources = [...cron, storageHealth(storage), ...features];
  const states = [...sources, attester].map((part) => part.state);
  const oldestAgeMs =
    backlog.oldestCreatedAt === undefined ? null : Math.max(0, nowMs - backlog.oldestCreatedAt);
  return {
    status: (["failing", "degraded"] as const).find((state) => states.includes(state)) ?? "ok",
    network,
    time: isoTime(nowMs),
    backlog: {
      jobs: backlog.jobs,
      oldestJobAgeSeconds: oldestAgeMs === null ? null : Math.floor(oldestAgeMs / SECOND_MS),
      paused: isPaused || storage.isNearlyFull,
    },
    sources,
    attester,
  };
}

function storageHealth({
  usedPercent,
  isNearlyFull,
}: Awaited<ReturnType<typeof readStorage>>): HealthPart {
  const used = `The database is ${usedPercent}% full.`;
  if (!isNearlyFull) return { name: "storage", state: "ok", detail: used };
  const detail = `${used} The backlog is paused. Lower HISTORY_CACHE_BYTES or narrow CENSUS_SCOPE.`;
  return { name: "storage", state: "failing", detail };
}
