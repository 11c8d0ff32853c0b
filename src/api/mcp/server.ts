import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { REQUEST_LIMITS } from "../../protocol/limits.ts";
import { toProblem } from "../http/problem-response.ts";
import type { Services } from "../services.ts";
import { ARENA_TOOLS } from "./arena-tools.ts";
import { markThirdPartyText, THIRD_PARTY_NOTICE } from "./third-party-text.ts";
import type { Tool } from "./tool.ts";
import { WALLET_TOOLS } from "./wallet-tools.ts";

const LOCAL_NOTICE =
  "This server reads a local demo chain: nothing here is about real wallets or prices.";

/** Stateless: each request gets a server of its own, over that request's services. */
export function handleMcp(services: Services, request: Request): Promise<Response> {
  const options = { maxRequestBodySize: REQUEST_LIMITS.bodyBytes, maxSubscriptions: 0 };
  return createMcpHandler(() => createServer(services), options).fetch(request);
}

function createServer(services: Services): McpServer {
  const notices = [`${manifest.description}.`, THIRD_PARTY_NOTICE];
  if (services.network === "local") notices.push(LOCAL_NOTICE);
  const server = new McpServer(
    { name: manifest.name, version: manifest.version },
    { instructions: notices.join(" ") },
  );

  for (const tool of [...WALLET_TOOLS, ...ARENA_TOOLS]) {
    const annotations = {
      readOnlyHint: !tool.writes,
      destructiveHint: false,
      idempotentHint: true,
    };
    const config = { description: tool.description, inputSchema: tool.input, annotations };
    server.registerTool(tool.name, config, (input) => callTool(services, tool, input));
  }
  return server;
}

async function callTool(services: Services, tool: Tool, input: Record<string, unknown>) {
  try {
    const result = await tool.run(services, input);
    return toolResult(tool.hasThirdPartyText ? markThirdPartyText(result) : result);
  } catch (error) {
    return { ...toolResult(toProblem(error, services.runtime)), isError: true };
  }
}

function toolResult(value: object) {
  return {
    content: [{ type: "text" as const, text: JSON.stringify(value) }],
    structuredContent: { ...value },
  };
}
