import { parseSearch } from "../../census/parse-search.ts";
import { findAgentDetail, hideText, showText } from "../../census/store/agent-detail.ts";
import { searchAgents } from "../../census/store/search-agents.ts";
import type { Agent, AgentSummary } from "../../protocol/agents.ts";
import type { Page, PageRequest } from "../../protocol/paging.ts";
import { malformed, ProblemError, refuse } from "../../protocol/problem.ts";
import type { BaseServices } from "../base-services.ts";

export async function listAgents(
  { db }: BaseServices,
  query: PageRequest & { q?: string },
): Promise<Page<AgentSummary>> {
  const search = parseSearch(query.q ?? "");
  if ("error" in search) throw new ProblemError(malformed([{ field: "q", message: search.error }]));
  return await searchAgents(db, search, query);
}

export async function getAgent({ db }: BaseServices, agentId: string): Promise<Agent> {
  return (await findAgentDetail(db, agentId)) ?? refuseUnknownAgent(agentId);
}

export async function hideAgentText(services: BaseServices, agentId: string, hidden: boolean) {
  await (hidden ? hideText : showText)(services.db, agentId);
  return getAgent(services, agentId);
}

export function refuseUnknownAgent(agentId: string): never {
  refuse(
    "not-found",
    `The Census has no agent ${agentId}. A new one appears once its block is final.`,
  );
}
