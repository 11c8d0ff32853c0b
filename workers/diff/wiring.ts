import { createDiffJob } from "../../src/diff/job.ts";
import type { JobHandler } from "../../src/jobs/types.ts";
import type { Context } from "../context.ts";

export function diffJobHandler({ db, runtime }: Context): JobHandler {
  return createDiffJob(db, runtime);
}
