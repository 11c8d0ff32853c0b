import type { OpenAPIHono } from "@hono/zod-openapi";
import { etag } from "hono/etag";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Route, RouteInput, RouteReply } from "../../protocol/route.ts";
import type { Services } from "../services.ts";
import { describeRoute } from "./describe-route.ts";
import { readInput } from "./read-input.ts";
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
    if (reply instanceof Response) return reply;
    if (route.method === "get" && reply.status === 200) {
      return taggedJson(reply.body, context.req.header("if-none-match"));
    }
    if (reply.location) context.header("location", reply.location);
    return context.json(reply.body as unknown as object, reply.status as ContentfulStatusCode);
  });
}

export function ok<Body>(body: Body) {
  return { status: 200 as const, body };
}
