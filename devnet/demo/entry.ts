// The local Worker, with one more control for playing many days quickly. It is never deployed.
import { runDueTasks } from "../../src/jobs/run-tasks.ts";
import { arenaFeature } from "../../workers/arena/wiring.ts";
import { attestationFeature } from "../../workers/attestation/wiring.ts";
import { createContext } from "../../workers/context.ts";
import type { Env } from "../../workers/env.ts";
import worker from "../worker/entry.ts";
import { devnetRuntime } from "../worker/runtime.ts";

export * from "../worker/entry.ts";

/** The part of cron that a day of a season needs. In turn, so that the attester sees a new head. */
async function runArenaTasks(env: Env): Promise<void> {
  const context = createContext(env, devnetRuntime);
  for (const { tasks, lastTasks } of [arenaFeature, attestationFeature]) {
    await runDueTasks(context.db, devnetRuntime, tasks?.(context) ?? []);
    await runDueTasks(context.db, devnetRuntime, lastTasks?.(context) ?? []);
  }
}

export default {
  ...worker,
  async fetch(request: Request, env: Env): Promise<Response> {
    if (new URL(request.url).pathname !== "/__devnet/arena") return worker.fetch(request, env);
    await runArenaTasks(env);
    return new Response(null, { status: 204 });
  },
};
