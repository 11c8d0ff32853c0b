import type { BacktestServices } from "../../src/api/backtest/services.ts";
import { createGradeHandler } from "../../src/backtest/pipeline/grade-job.ts";
import { recheckContractsTask } from "../../src/backtest/pipeline/recheck-contracts.ts";
import { listHealth, refreshListsTask } from "../../src/backtest/pipeline/refresh-lists.ts";
import { dispatchTask, sweepTask } from "../../src/backtest/pipeline/sweep.ts";
import { basisOf } from "../../src/backtest/pipeline/sweep-rules.ts";
import { createSourcifyCheck } from "../../src/backtest/sources/sourcify.ts";
import { createExplorerHints } from "../../src/history/explorer-hints.ts";
import { evictHistoryCache } from "../../src/jobs/history-cache.ts";
import type { CronTask, JobHandler } from "../../src/jobs/types.ts";
import { BASE } from "../../src/protocol/chains.ts";
import { censusWallets } from "../census/wiring.ts";
import { servedChains } from "../chain/settings.ts";
import type { Context } from "../context.ts";
import type { Feature } from "../feature.ts";

function listKeeper({ db, runtime, settings }: Context) {
  return { db, runtime, sources: settings.ADDRESS_LISTS };
}

function sweeper(context: Context) {
  const { queues, openReader, settings } = context;
  const basis = basisOf(settings.ADDRESS_LISTS.length);
  return { queues, openReader, basis, readScope: () => censusWallets(context) };
}

function evictionTask({ db, settings }: Context): CronTask {
  return {
    name: "history-cache",
    everyMs: 0,
    async run() {
      await evictHistoryCache(db, settings.HISTORY_CACHE_BYTES);
      return "done";
    },
  };
}

export const backtestFeature: Feature = {
  tasks(context) {
    const { db, runtime, settings } = context;
    return [
      refreshListsTask(listKeeper(context)),
      recheckContractsTask(db, runtime, createSourcifyCheck(runtime, settings.SOURCIFY_URL)),
      ...servedChains(settings).map((chainId) => sweepTask(sweeper(context), chainId)),
      evictionTask(context),
    ];
  },
  lastTasks: (context) => [dispatchTask(sweeper(context), servedChains(context.settings))],
  health: (context) => listHealth(listKeeper(context)),
};

export function backtestServices({ settings }: Context): BacktestServices {
  return { listSources: settings.ADDRESS_LISTS };
}

export function gradeJobHandler({ db, runtime, settings }: Context): JobHandler {
  return createGradeHandler({
    db,
    runtime,
    network: settings.NETWORK,
    listNames: settings.ADDRESS_LISTS.map((list) => list.name),
    checkVerification: createSourcifyCheck(runtime, settings.SOURCIFY_URL),
    hintsFor(chainId) {
      const url = chainId === BASE ? settings.BASE_EXPLORER_URL : settings.ETHEREUM_EXPLORER_URL;
      return url === undefined ? undefined : createExplorerHints(runtime, url);
    },
  });
}
