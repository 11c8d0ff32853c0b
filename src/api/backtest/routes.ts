import { findListText } from "../../backtest/pipeline/refresh-lists.ts";
import { pauseGradingRoute, refreshListsRoute, retryJobsRoute } from "../../protocol/admin.ts";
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
} from "../../protocol/backtest.ts";
import { refuse } from "../../protocol/problem.ts";
import { type App, ok, serve } from "../http/serve.ts";
import { pauseGrading, refreshLists, retryJobs } from "./admin.ts";
import { renderBadge } from "./badge.ts";
import { getLeaderboard, getStats } from "./leaderboard.ts";
import {
  findWalletReport,
  getAgentReport,
  getReport,
  getWalletHistory,
  getWalletReport,
} from "./reports.ts";
import { requestGrade } from "./request-grade.ts";
import { walletKey } from "./wallet-key.ts";

const BADGE_HEADERS = {
  "content-type": "image/svg+xml; charset=utf-8",
  // A cached A must not outlive a regrade. Its ETag keeps the check cheap.
  "cache-control": "public, no-cache",
  "content-security-policy": "default-src 'none'",
};

const LIST_HEADERS = {
  "content-type": "text/plain; charset=utf-8",
  "cache-control": "public, max-age=31536000, immutable",
};

export function serveBacktest(app: App): void {
  serve(app, getLeaderboardRoute, async (services, { query }) =>
    ok(await getLeaderboard(services, query)),
  );
  serve(app, getStatsRoute, async (services) => ok(await getStats(services)));
  serve(app, getAgentReportRoute, async (services, { params }) =>
    ok(await getAgentReport(services, params.agentId)),
  );
  serve(app, getReportRoute, async (services, { params }) =>
    ok(await getReport(services, params.reportHash)),
  );

  serve(app, getWalletReportRoute, async (services, { params }) =>
    ok(await getWalletReport(services, walletKey(params))),
  );
  serve(app, requestGradeRoute, async (services, { params }) => {
    const job = await requestGrade(services, walletKey(params));
    return { status: 202 as const, body: job, location: job.url };
  });
  serve(app, getWalletHistoryRoute, async (services, { params, query }) =>
    ok(await getWalletHistory(services, walletKey(params), query)),
  );
  serve(app, getBadgeRoute, async (services, { params }) => {
    const envelope = await findWalletReport(services, walletKey(params));
    return new Response(renderBadge(envelope, services.network), { headers: BADGE_HEADERS });
  });

  serve(app, getListRoute, async (services, { params }) => {
    const text = await findListText(services, params.version);
    if (text === undefined) refuse("not-found", "This server has used no list with that hash.");
    return new Response(text, { headers: LIST_HEADERS });
  });

  serve(app, pauseGradingRoute, async (services, { body }) =>
    ok(await pauseGrading(services, body.paused)),
  );
  serve(app, retryJobsRoute, async (services) => ok(await retryJobs(services)));
  serve(app, refreshListsRoute, async (services) => ok(await refreshLists(services)));
}
