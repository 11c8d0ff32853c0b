import { findJob, toJobView } from "../../jobs/job-rows.ts";
import type { Job } from "../../protocol/jobs.ts";
import { refuse } from "../../protocol/problem.ts";
import type { BaseServices } from "../base-services.ts";

export async function getJob({ db }: BaseServices, id: string): Promise<Job> {
  const row = await findJob(db, id);
  if (!row) refuse("not-found", "There is no such job. A job is forgotten two days after it ends.");
  return toJobView(row);
}
