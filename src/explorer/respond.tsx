import type { Context, Hono } from "hono";
import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type * as z from "zod";
import type { AppEnv } from "../api/http/serve.ts";
import { type ProblemCode, ProblemError, parseOrRefuse } from "../protocol/problem.ts";
import { VisitContext } from "./visit.ts";

export type Explorer = Hono<AppEnv>;
export type PageContext = Context<AppEnv>;

const REFRESH_SECONDS = 3;

const PAGE_HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "referrer-policy": "same-origin",
  "cache-control": "no-cache",
};

export function respond(context: PageContext, page: Child, status = 200): Response {
  const { runtime, network } = context.env;
  const url = new URL(context.req.url);
  const visit = { url, nowMs: runtime.now(), isLocal: network === "local" };
  const document = <VisitContext.Provider value={visit}>{page}</VisitContext.Provider>;
  return context.html(`<!doctype html>${document}`, status as ContentfulStatusCode, PAGE_HEADERS);
}

/** How a page shows progress without a script. Each page that does so has a link to stop it. */
export function keepRefreshing(context: PageContext): void {
  context.header("refresh", String(REFRESH_SECONDS));
}

/** The path's parameters and the query. A form sends its empty fields too, so those are dropped. */
export function readRequest<Schema extends z.ZodType>(context: PageContext, schema: Schema) {
  const filled = Object.entries(context.req.query()).filter(([, value]) => value?.trim());
  return parseOrRefuse(schema, { ...Object.fromEntries(filled), ...context.req.param() });
}

/** For an operation's refusal that is, on a page, one more thing to show. */
export function unless(code: ProblemCode) {
  return (error: unknown): undefined => {
    if (!(error instanceof ProblemError) || error.problem.code !== code) throw error;
  };
}
