import { etag } from "hono/etag";
import type { App } from "../http/serve.ts";
import { DOCS_POLICY, DOCS_SCRIPT, docsPage } from "./docs-page.ts";
import { llmsText } from "./llms-text.ts";
import { createOpenApiDocument } from "./openapi.ts";
import { skillText } from "./skill-text.ts";

const originOf = (url: string) => new URL(url).origin;

/** What programs and language-model agents read to find their way. */
export function serveDiscovery(app: App): void {
  let openApi: object | undefined;
  app.get("/openapi.json", etag(), (context) => {
    openApi ??= createOpenApiDocument(app);
    return context.json(openApi);
  });

  app.get("/docs", (context) =>
    context.html(docsPage(context.env.network), 200, { "content-security-policy": DOCS_POLICY }),
  );
  app.get("/docs/start.js", (context) =>
    context.body(DOCS_SCRIPT, 200, { "content-type": "text/javascript" }),
  );

  app.get("/skill.md", etag(), (context) =>
    context.body(skillText(originOf(context.req.url)), 200, {
      "content-type": "text/markdown; charset=utf-8",
    }),
  );
  app.get("/llms.txt", etag(), (context) =>
    context.text(llmsText(originOf(context.req.url), context.env.network)),
  );

  app.all("/mcp", async (context) => {
    // Loaded on first use, to keep its schemas out of the Worker's start-up time.
    const { handleMcp } = await import("../mcp/server.ts");
    return handleMcp(context.env, context.req.raw);
  });
}
