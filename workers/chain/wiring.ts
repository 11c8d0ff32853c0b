import { describeError, UnavailableError } from "../../src/core/errors.ts";
import type { Runtime } from "../../src/core/runtime.ts";
import { createCdpHints } from "../../src/history/sources/cdp.ts";
import { createExplorerHints } from "../../src/history/sources/explorer.ts";
import type { HistorySetup } from "../../src/jobs/history-sources.ts";
import { BASE, CHAIN_IDS } from "../../src/protocol/chains.ts";
import type { BudgetPort } from "../../src/rpc/budget.ts";
import { openPoolReader } from "../../src/rpc/pool.ts";
import type { OpenReader } from "../../src/rpc/reader.ts";
import { rpcSource } from "../../src/rpc/reader.ts";
import type { Context } from "../context.ts";
import type { Env } from "../env.ts";
import type { Feature } from "../feature.ts";
import type { Settings } from "../settings.ts";
import { endpointsOf, indexOf } from "./settings.ts";

/** Of an invocation's 10,000. The rest is for D1, queues and other services. */
const MAX_SUBREQUESTS = 7000;

export const chainFeature: Feature = {
  // Sepolia's state is the attester's to report.
  health: ({ env }) => Promise.all(CHAIN_IDS.map((id) => budgetObject(env, id).health(id))),
};

export function createReaderOpener(env: Env, runtime: Runtime, settings: Settings): OpenReader {
  return (chainId, allowance) =>
    openPoolReader({
      chainId,
      endpoints: endpointsOf(settings, chainId),
      budget: remoteBudget(env, chainId),
      allowance: { maxSubrequests: MAX_SUBREQUESTS, ...allowance },
      runtime,
    });
}

function remoteBudget(env: Env, chainId: number): BudgetPort {
  function unavailable(error: unknown): never {
    const message = `The endpoint budget could not be reached: ${describeError(error)}`;
    throw new UnavailableError(rpcSource(chainId), message, { cause: error });
  }
  return {
    report: (report) => budgetObject(env, chainId).report(chainId, report).catch(unavailable),
    lease: (request, report) =>
      budgetObject(env, chainId).lease(chainId, request, report).catch(unavailable),
  };
}

/** A new stub each time, since one that has thrown stays broken. */
export function budgetObject(env: Env, chainId: number) {
  return env.ENDPOINT_BUDGET.getByName(String(chainId));
}

export function historySetup({ db, blobs, runtime, settings }: Context): HistorySetup {
  const { NETWORK: network, CDP_API_KEY: apiKey } = settings;
  return {
    db,
    blobs,
    runtime,
    network,
    hintsFor(chainId) {
      const url = chainId === BASE ? settings.BASE_EXPLORER_URL : settings.ETHEREUM_EXPLORER_URL;
      const cdp = apiKey && chainId === BASE ? { apiKey, url: settings.CDP_SQL_URL } : undefined;
      return [
        ...(url === undefined ? [] : [createExplorerHints(runtime, url)]),
        ...(cdp === undefined ? [] : [createCdpHints(runtime, cdp)]),
      ];
    },
    indexFor: (chainId) => indexOf(settings, chainId),
  };
}
