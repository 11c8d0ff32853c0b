import manifest from "../../../package.json" with { type: "json" };
import { RATE_LIMITS, REQUEST_LIMITS } from "../../protocol/limits.ts";
import { ADMIN_SECURITY, API_KEY_SECURITY } from "../http/describe-route.ts";
import type { App } from "../http/serve.ts";

const DESCRIPTION = `${manifest.description}.

Errors are RFC 9457 problems with a stable \`code\`. Lists page by \`cursor\`. A body may hold ${REQUEST_LIMITS.bodyBytes / 1024} KiB.
Each minute a client may send ${RATE_LIMITS.rpc} requests that read the chain, and ${RATE_LIMITS.intents} intents.
An API key from the operator has limits of its own.`;

const TAGS = [
  { name: "Backtest", description: "Grades for what a wallet did on chain" },
  { name: "Census", description: "The agents of the ERC-8004 registries and Virtuals ACP" },
  { name: "Diff", description: "What changed about an address since it was first seen" },
  { name: "Arena", description: "Seasons of signed theses and paper portfolios" },
  { name: "Service", description: "Jobs and health" },
  { name: "Admin", description: "For the operator" },
];

export function createOpenApiDocument(app: App) {
  for (const name of [ADMIN_SECURITY, API_KEY_SECURITY]) {
    app.openAPIRegistry.registerComponent("securitySchemes", name, {
      type: "http",
      scheme: "bearer",
    });
  }
  return app.getOpenAPI31Document({
    openapi: "3.1.0",
    info: {
      title: "Trackrecord",
      version: manifest.version,
      description: DESCRIPTION,
      license: { name: "MIT", url: "https://opensource.org/license/mit" },
    },
    servers: [{ url: "/" }],
    tags: TAGS,
  });
}
