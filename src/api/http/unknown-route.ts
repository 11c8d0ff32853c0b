import type { HonoRequest } from "hono";
import { shorten } from "../../core/text.ts";
import { problem } from "../../protocol/problem.ts";
import { problemResponse } from "./problem-response.ts";
import type { App } from "./serve.ts";

/** A 405 where the path has other methods, and otherwise a 404. */
export function refuseUnknownRoute(app: App, request: HonoRequest): Response {
  const path = shorten(request.path, 100);
  const allowed = ["GET", "POST"].filter((method) => {
    const [matches] = app.router.match(method, request.path);
    return matches.some(([[, route]]) => route.method === method);
  });
  if (allowed.length === 0) {
    return problemResponse(problem("not-found", `There is no route ${path}. See /openapi.json.`));
  }
  const detail = `${path} takes ${allowed.join(" or ")}, and not ${request.method}.`;
  const response = problemResponse(problem("method-not-allowed", detail));
  response.headers.set("allow", allowed.join(", "));
  return response;
}
