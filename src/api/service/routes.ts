import { getJobRoute } from "../../protocol/jobs.ts";
import { type App, ok, serve } from "../http/serve.ts";
import { getJob } from "./get-job.ts";

export function serveService(app: App): void {
  serve(app, getJobRoute, async (services, { params }) => ok(await getJob(services, params.id)));
}
