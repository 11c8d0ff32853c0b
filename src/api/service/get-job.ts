import { findJob } from "../../jobs/job-rows.ts";
import { viewWithPlace } from "../../jobs/line.ts";
import type { Job } from "../../protocol/jobs.ts";
import { refuse } from "../../protocol/problem.ts";
import type { BaseServices } from "../base-services.ts";

export async function getJob({ db, runtime }: BaseServices, id: string): Promise<Job> {
  const row = await findJob(db, id);
  if (!row) refuse("not-found", "There is no such job. A job is forgotten two days after it ends.");
  return viewWithPlace(db, row, runtime.now());
}
