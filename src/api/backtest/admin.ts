import { listHealth, refreshListsTask } from "../../backtest/pipeline/refresh-lists.ts";
import { retryFailedWallets } from "../../backtest/pipeline/store/due.ts";
import { runIfDue } from "../../jobs/run-tasks.ts";
import { retryWaitingJobs } from "../../jobs/upkeep.ts";
import { refuse } from "../../protocol/problem.ts";
import { setSwitch } from "../../storage/switches.ts";
import type { Services } from "../services.ts";

export async function pauseGrading({ db, queues }: Services, paused: boolean) {
  await setSwitch(db, "grading-paused", paused);
  if (!paused) await retryWaitingJobs(queues);
  return { paused };
}

export async function retryJobs({ db, runtime, queues }: Services) {
  return {
    waitingJobs: await retryWaitingJobs(queues),
    failedWallets: await retryFailedWallets(db, runtime.now()),
  };
}

export async function refreshLists({ db, blobs, runtime, listSources }: Services) {
  const keeper = { db, blobs, runtime, sources: listSources };
  if (!(await runIfDue(db, runtime, refreshListsTask(keeper, 0)))) {
    refuse("conflict", "The lists are being refreshed right now. Try again in a minute.");
  }
  return { lists: await listHealth(keeper) };
}
