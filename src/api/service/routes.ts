import { getHealthRoute } from "../../protocol/health.ts";
import { getJobRoute } from "../../protocol/jobs.ts";
import { type App, ok, serve } from "../http/serve.ts";
import { getHealth } from "./get-health.ts";
import { getJob } from "./get-job.ts";

export function serveService(app: App): void {
  serve(app, getHealthRoute, async (services, { query }) => {
    const health = await getHealth(services);
    const isRefused = query.strict !== undefined && health.status === "failing";
    return isRefused ? { status: 503 as const, body: health } : ok(health);
  });
  serve(app, getJobRoute, async (services, { params }) => ok(await getJob(services, params.id)));
}
