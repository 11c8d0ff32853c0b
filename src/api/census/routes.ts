import {
  getAgentRoute,
  getLinkMessageRoute,
  getLinkRoute,
  hideAgentTextRoute,
  linkKeyRoute,
  listAgentsRoute,
} from "../../protocol/agents.ts";
import { type App, ok, serve } from "../http/serve.ts";
import { getAgent, hideAgentText, listAgents } from "./agents.ts";
import { getLink, getLinkMessage, linkKey } from "./links.ts";

export function serveCensus(app: App): void {
  serve(app, listAgentsRoute, async (services, { query }) => ok(await listAgents(services, query)));
  serve(app, getAgentRoute, async (services, { params }) =>
    ok(await getAgent(services, params.agentId)),
  );
  serve(app, getLinkMessageRoute, async (services, { params, query }) =>
    ok(await getLinkMessage(services, params.agentId, query.publicKey)),
  );
  serve(app, linkKeyRoute, linkKey);
  serve(app, getLinkRoute, async (services, { params }) =>
    ok(await getLink(services, params.publicKey)),
  );
  serve(app, hideAgentTextRoute, async (services, { params, body }) =>
    ok(await hideAgentText(services, params.agentId, body.hidden)),
  );
}
