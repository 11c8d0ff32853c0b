import { OpenAPIHono } from "@hono/zod-openapi";
import { cors } from "hono/cors";
import { serveArena } from "./arena/routes.ts";
import { serveProofs } from "./attestation/proof.ts";
import { serveChanges } from "./backtest/changes.ts";
import { serveLookup } from "./backtest/lookup.ts";
import { serveBacktest } from "./backtest/routes.ts";
import { serveCensus } from "./census/routes.ts";
import { serveDiff } from "./diff/routes.ts";
import { serveDiscovery } from "./discovery/routes.ts";
import { problemResponse, toProblem } from "./http/problem-response.ts";
import type { App, AppEnv } from "./http/serve.ts";
import { refuseUnknownRoute } from "./http/unknown-route.ts";
import { serveApiKeys } from "./service/api-keys.ts";
import { serveMetrics } from "./service/metrics.ts";
import { serveService } from "./service/routes.ts";
import { serveTransfer } from "./service/transfer.ts";

export function createApi(): App {
  const app = new OpenAPIHono<AppEnv>();

  app.use(async (context, next) => {
    await next();
    const { headers } = context.res;
    headers.set("trackrecord-network", context.env.network);
    headers.set("x-content-type-options", "nosniff");
    // No route reads a cookie, so any origin may call any of them.
    headers.set("access-control-allow-origin", "*");
    headers.set(
      "access-control-expose-headers",
      "etag, location, retry-after, trackrecord-ignored-parameters, trackrecord-network",
    );
  });
  app.options("*", cors({ maxAge: 86_400 }));

  serveApiKeys(app);
  serveService(app);
  serveMetrics(app);
  serveTransfer(app);
  serveBacktest(app);
  serveLookup(app);
  serveChanges(app);
  serveProofs(app);
  serveCensus(app);
  serveDiff(app);
  serveArena(app);
  serveDiscovery(app);

  app.all("/v1/*", ({ req }) => refuseUnknownRoute(app, req));
  app.onError((error, context) => problemResponse(toProblem(error, context.env.runtime)));
  return app;
}
