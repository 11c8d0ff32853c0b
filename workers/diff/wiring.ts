import { createDiffJob } from "../../src/diff/job.ts";
import { createExplorerHints } from "../../src/history/explorer-hints.ts";
import type { JobHandler } from "../../src/jobs/types.ts";
import type { Context } from "../context.ts";

export function diffJobHandler({ db, runtime, settings }: Context): JobHandler {
  const url = settings.BASE_EXPLORER_URL;
  const hints = url === undefined ? undefined : createExplorerHints(runtime, url);
  return createDiffJob({ db, runtime, hints });
}
