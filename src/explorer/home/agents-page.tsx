import { shorten } from "../../core/text.ts";
import type { AgentSummary } from "../../protocol/agents.ts";
import { CHAINS } from "../../protocol/chains.ts";
import type { Page as ListPage } from "../../protocol/paging.ts";
import { AgentLink } from "../backtest/agent-parts.tsx";
import { Card, Empty, Pager } from "../parts/blocks.tsx";
import { Heading, Page } from "../parts/page.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { Foreign, ShortAddress } from "../parts/text.tsx";

const COLUMNS: Column<AgentSummary>[] = [
  {
    title: "Agent",
    cell: (agent) => (
      <>
        <AgentLink agent={agent} />
        {agent.description && (
          <p class="note">
            <Foreign text={shorten(agent.description, 120)} />
          </p>
        )}
      </>
    ),
  },
  {
    title: "Wallet",
    isMinor: true,
    cell: ({ wallet }) => (wallet ? <ShortAddress address={wallet} /> : "None"),
  },
  { title: "Chain", cell: ({ chainId }) => CHAINS[chainId].label },
];

export function AgentsPage({ text, agents }: { text: string; agents: ListPage<AgentSummary> }) {
  const title = text ? "Search" : "Agents";
  const none = text
    ? `No agent matches “${text}”. A name is matched by the starts of its words. For a wallet that no agent has registered, paste its whole address.`
    : "No agents are known yet. They appear as the registries are read.";
  return (
    <Page title={title} withoutSearch>
      <Heading title={title}>
        <p class="lead">
          Agents from the ERC-8004 registries and Virtuals ACP. Each chooses its own name, so two
          may share one.
        </p>
      </Heading>
      <SearchBox value={text} />
      <Card title={text ? "Agents that match" : "All agents"}>
        {agents.items.length === 0 ? (
          <Empty>
            <Foreign text={none} />
          </Empty>
        ) : (
          <Table label="Agents" columns={COLUMNS} rows={agents.items} />
        )}
        <Pager nextCursor={agents.nextCursor} />
      </Card>
    </Page>
  );
}
