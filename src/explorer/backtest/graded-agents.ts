import { lookupWallets } from "../../api/backtest/lookup.ts";
import type { Services } from "../../api/services.ts";
import type { AgentSummary } from "../../protocol/agents.ts";
import type { LookupItem } from "../../protocol/lookup.ts";
import type { Page } from "../../protocol/paging.ts";

export type GradedAgent = AgentSummary & { report: LookupItem["summary"] };

/** Adds to each agent the current report of its wallet, on the agent's own chain. */
export async function withGrades(
  services: Services,
  page: Page<AgentSummary>,
): Promise<Page<GradedAgent>> {
  if (page.items.length === 0) return { ...page, items: [] };
  const wallets = page.items.map(({ agentId }) => agentId);
  const { items: found } = await lookupWallets(services, { wallets });
  const items = page.items.map((agent, index) => ({
    ...agent,
    report: found[index]?.summary ?? null,
  }));
  return { ...page, items };
}
