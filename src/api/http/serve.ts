import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import { etag } from "hono/etag";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { isRecord } from "../../core/is-record.ts";
import type { Route, RouteInput, RouteReply } from "../../protocol/route.ts";
import type { Services } from "../services.ts";
import { describeRoute } from "./describe-route.ts";
import { findIgnoredParameters, readInput } from "./read-input.ts";
import { requireAdmin } from "./require-admin.ts";
import { taggedJson } from "./tagged-json.ts";

/** Hono's `env` is the request's services, so no handler sees a binding. */
export interface AppEnv {
  Bindings: Services;
}
export type App = OpenAPIHono<AppEnv>;

type Handler<R extends Route> = (
  services: Services,
  input: RouteInput<R>,
) => Promise<(RouteReply<R> & { location?: string }) | Response>;

/** Serves a route and adds it to the OpenAPI document. Routes tagged Admin need the token. */
export function serve<R extends Route>(app: App, route: R, handler: Handler<R>): void {
  app.openAPIRegistry.registerPath(describeRoute(route));

  const path = route.path.replace(/\{(\w+)\}/g, ":$1");
  if (route.replies[200]?.mediaType?.startsWith("image/")) app.get(path, etag());

  app.on(route.method, path, async (context) => {
    if (route.tag === "Admin") {
      await requireAdmin(context.env.adminToken, context.req.header("authorization"));
    }
    const reply = await handler(context.env, await readInput(route, context.req));
    const ignored = findIgnoredParameters(route, context.req);
    context.res =
      reply instanceof Response ? reply : await toResponse(route, context, reply, ignored);
    if (ignored.length > 0) {
      const names = ignored.map((name) => encodeURIComponent(name.toWellFormed()));
      context.header("trackrecord-ignored-parameters", names.join(", "));
    }
    return context.res;
  });
}

async function toResponse(
  route: Route,
  context: Context<AppEnv>,
  { status, body, location }: { status: unknown; body: unknown; location?: string },
  ignoredParameters: string[],
): Promise<Response> {
  if (route.method === "get" && status === 200) {
    // Only a list's body names them, since other replies may be signed or hashed as they are.
    const isNamed = ignoredParameters.length > 0 && isRecord(body) && "nextCursor" in body;
    const shown = isNamed ? { ...body, ignoredParameters } : body;
    return taggedJson(shown, context.req.header("if-none-match"));
  }
  if (location) context.header("location", location);
  return context.json(body as object, status as ContentfulStatusCode);
}

export function ok<Body>(body: Body) {
  return { status: 200 as const, body };
}
