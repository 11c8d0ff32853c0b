import { type AddressInput, parseAddress } from "../protocol/address.ts";
import {
  getAgentReportRoute,
  getBadgeRoute,
  getLeaderboardRoute,
  getListRoute,
  getReportRoute,
  getStatsRoute,
  getWalletHistoryRoute,
  getWalletReportRoute,
  requestGradeRoute,
} from "../protocol/backtest.ts";
import { BASE, type ChainId, type ChainName } from "../protocol/chains.ts";
import { getProofRoute } from "../protocol/proof.ts";
import { openRoute, type QueryOf, readRoute } from "./call-route.ts";
import type { Connection } from "./transport.ts";
import { type WaitOptions, waitForJob } from "./wait-for-job.ts";

export interface OnChain {
  /** By default the chain that the address names, or else Base. */
  chain?: ChainName | ChainId;
}

export function walletParams(address: string, { chain }: OnChain = {}) {
  const named: Partial<AddressInput> & { error?: string } = parseAddress(address);
  return { chain: String(chain ?? named.chainId ?? BASE), address };
}

export function createBacktestClient(connection: Connection) {
  const getWalletReport = (address: string, options?: OnChain) =>
    readRoute(connection, getWalletReportRoute, { params: walletParams(address, options) });
  const requestGrade = (address: string, options?: OnChain) =>
    readRoute(connection, requestGradeRoute, { params: walletParams(address, options) });

  return {
    getLeaderboard: (query?: QueryOf<typeof getLeaderboardRoute>) =>
      readRoute(connection, getLeaderboardRoute, { query }),
    getStats: () => readRoute(connection, getStatsRoute),
    getAgentReport: (agentId: string) =>
      readRoute(connection, getAgentReportRoute, { params: { agentId } }),
    getReport: (reportHash: string) =>
      readRoute(connection, getReportRoute, { params: { reportHash } }),
    getWalletReport,
    getWalletHistory: (
      address: string,
      { chain, ...query }: OnChain & QueryOf<typeof getWalletHistoryRoute> = {},
    ) =>
      readRoute(connection, getWalletHistoryRoute, {
        params: walletParams(address, { chain }),
        query,
      }),
    async getBadge(address: string, options?: OnChain): Promise<string> {
      return (
        await openRoute(connection, getBadgeRoute, { params: walletParams(address, options) })
      ).text();
    },
    /** The addresses of a list, by a `version` from an envelope's `lists`. */
    async getList(version: string): Promise<string[]> {
      const reply = await openRoute(connection, getListRoute, { params: { version } });
      return (await reply.text()).split("\n");
    },
    getProof: (address: string, options?: OnChain) =>
      readRoute(connection, getProofRoute, { params: walletParams(address, options) }),
    requestGrade,

    /** Asks for a grade, waits for it, and gives the report. */
    async grade(address: string, options?: OnChain & WaitOptions) {
      const job = await requestGrade(address, options);
      await waitForJob(connection, job.id, options);
      return getWalletReport(address, options);
    },
  };
}
