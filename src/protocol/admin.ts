import * as z from "zod";
import { healthPartSchema } from "./health.ts";
import { defineRoute } from "./route.ts";
import { countSchema } from "./scalars.ts";

export const pauseGradingRoute = defineRoute({
  id: "pauseGrading",
  method: "post",
  path: "/v1/admin/grading/pause",
  tag: "Admin",
  summary: "Stop all grading, or start it again. Diffs and seasons go on",
  body: z.strictObject({ paused: z.boolean().default(true) }),
  replies: { 200: { description: "The new state", schema: z.object({ paused: z.boolean() }) } },
});

export const retryJobsRoute = defineRoute({
  id: "retryJobs",
  method: "post",
  path: "/v1/admin/jobs/retry",
  tag: "Admin",
  summary: "Try failed grades and waiting jobs again now",
  replies: {
    200: {
      description: "What was started again",
      schema: z.object({ waitingJobs: countSchema, failedWallets: countSchema }),
    },
  },
});

export const refreshListsRoute = defineRoute({
  id: "refreshLists",
  method: "post",
  path: "/v1/admin/lists/refresh",
  tag: "Admin",
  summary: "Download every address list now",
  replies: {
    200: {
      description: "Each list's state afterwards",
      schema: z.object({ lists: z.array(healthPartSchema) }),
    },
  },
});

export const getMetricsRoute = defineRoute({
  id: "getMetrics",
  method: "get",
  path: "/metrics",
  tag: "Admin",
  summary: "The backlog, calls, storage and attestation lag, for Prometheus",
  replies: { 200: { description: "Prometheus's text format", mediaType: "text/plain" } },
});
