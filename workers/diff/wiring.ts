import { createDiffJob } from "../../src/diff/job.ts";
import type { JobHandler } from "../../src/jobs/types.ts";
import { historySetup } from "../chain/wiring.ts";
import type { Context } from "../context.ts";

export function diffJobHandler(context: Context): JobHandler {
  return createDiffJob(historySetup(context));
}
