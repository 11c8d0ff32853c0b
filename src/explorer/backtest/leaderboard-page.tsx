import { THIN_EVIDENCE_BELOW, WINDOW } from "../../backtest/methods/tr-1.0/constants.ts";
import { counted } from "../../core/text.ts";
import type { LeaderboardQuery, RankedWallet, Stats } from "../../protocol/backtest.ts";
import { CHAIN_IDS, CHAINS } from "../../protocol/chains.ts";
import type { Page as ListPage } from "../../protocol/paging.ts";
import { FLAGS, GRADES, LETTER_GRADES } from "../../protocol/report.ts";
import { Shares } from "../charts/bar.tsx";
import { figure } from "../format.ts";
import { Card, Empty, IgnoredFilters, Pager } from "../parts/blocks.tsx";
import { type Filter, Filters } from "../parts/filters.tsx";
import { Heading, Page } from "../parts/page.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { ShortAddress } from "../parts/text.tsx";
import { WalletLink } from "./agent-parts.tsx";
import { FLAG_LABELS, FlagTags, GradeChip, gradeClass } from "./grade.tsx";

const COLUMNS: Column<RankedWallet>[] = [
  { title: "Wallet", cell: (wallet) => <WalletCell wallet={wallet} /> },
  { title: "Flags", isMinor: true, cell: ({ flags }) => <FlagTags flags={flags} /> },
  { title: "Transactions", isNumber: true, isMinor: true, cell: (row) => figure(row.txCount) },
  {
    title: "Measured",
    isNumber: true,
    cell: ({ score, weightMeasured, thinEvidence }) =>
      score !== null && (
        <>
          {weightMeasured}%{thinEvidence && <p class="note toned warn">thin</p>}
        </>
      ),
  },
  { title: "Grade", isNumber: true, cell: (wallet) => <GradeChip report={wallet} /> },
];

interface LeaderboardProps {
  stats: Stats;
  wallets: ListPage<RankedWallet>;
  query: LeaderboardQuery;
  ignored: string[];
}

export function LeaderboardPage({ stats, wallets, query, ignored }: LeaderboardProps) {
  const isFiltered = Boolean(query.chain || query.grade || query.flag || query.minCoverage);
  return (
    <Page title="Backtest" section="Backtest">
      <Heading title="Backtest">
        <p class="lead">
          Wallets graded on what they sent in the last {WINDOW.days} days. A grade is for conduct,
          not competence. <a href="/method#backtest">How it is worked out</a>
        </p>
      </Heading>
      <IgnoredFilters names={ignored} />
      <div class="halves">
        <Distribution stats={stats} />
        <Coverage stats={stats} />
      </div>
      <Card
        title="Leaderboard"
        id="leaderboard"
        aside={isFiltered && <a href="/backtest#leaderboard">Clear the filters</a>}
        note={`Best first. Measured is the weight of the checks that had something to score: under ${THIN_EVIDENCE_BELOW}% is thin evidence.`}
      >
        <Filters filters={filtersOf(query)} anchor="leaderboard" />
        {wallets.items.length === 0 ? (
          <Empty>
            {isFiltered
              ? "No wallet matches these filters."
              : "No wallet has a grade yet. Search for an address to ask for one."}
          </Empty>
        ) : (
          <Table label="Graded wallets" columns={COLUMNS} rows={wallets.items} />
        )}
        <Pager
          nextCursor={wallets.nextCursor}
          count={{ shown: wallets.items.length, limit: query.limit, total: totalOf(query, stats) }}
        />
      </Card>
    </Page>
  );
}

function WalletCell({ wallet }: { wallet: RankedWallet }) {
  return (
    <>
      <WalletLink wallet={wallet} />
      <p class="note">
        {CHAINS[wallet.chainId].label}
        {wallet.name && (
          <span class="minor">
            {" · "}
            <ShortAddress address={wallet.wallet} />
          </span>
        )}
        {wallet.agentsOnWallet > 1 && ` · ${counted(wallet.agentsOnWallet, "agent")}`}
      </p>
      <div class="on-phone">
        <FlagTags flags={wallet.flags} />
      </div>
    </>
  );
}

function Distribution({ stats }: { stats: Stats }) {
  const parts = LETTER_GRADES.map((grade) => ({
    label: (
      <a class="chip" href={`/backtest?grade=${grade}#leaderboard`} aria-label={`Grade ${grade}`}>
        <b>{grade}</b>
      </a>
    ),
    count: stats.grades[grade],
    tone: gradeClass(grade),
  }));
  return (
    <Card
      title="Grades"
      aside={`${counted(stats.graded, "wallet")}, method ${stats.methodVersion}`}
    >
      <Shares parts={parts} />
    </Card>
  );
}

function Coverage({ stats }: { stats: Stats }) {
  const parts = [
    { label: "Graded", count: stats.graded, tone: "info" },
    { label: "Too few transactions", count: stats.notRated, tone: "plain" },
    { label: "Contract wallets", count: stats.contractWallets, tone: "plain" },
    { label: "Waiting", count: stats.pending, tone: "plain" },
    { label: "Could not be read", count: stats.unreadable, tone: "warn" },
  ];
  const aside = (
    <>
      {counted(stats.wallets, "wallet")}, <a href="/agents">{counted(stats.agents, "agent")}</a>
    </>
  );
  return (
    <Card title="Coverage" aside={aside}>
      <Shares parts={parts} />
    </Card>
  );
}

/** Totals are kept for the whole list and for each grade, and not for other filters. */
function totalOf({ chain, flag, minCoverage, grade }: LeaderboardQuery, stats: Stats) {
  if (chain || flag || minCoverage) return undefined;
  if (grade === "NR") return stats.notRated + stats.contractWallets;
  return grade ? stats.grades[grade] : stats.graded;
}

function filtersOf(query: LeaderboardQuery): Filter[] {
  const floors = new Set([THIN_EVIDENCE_BELOW, 100, query.minCoverage || 100]);
  return [
    {
      label: "Chain",
      name: "chain",
      value: query.chain && CHAINS[query.chain].name,
      options: CHAIN_IDS.map((id) => [CHAINS[id].name, CHAINS[id].label]),
    },
    {
      label: "Grade",
      name: "grade",
      value: query.grade,
      options: GRADES.map((grade) => [grade, grade === "NR" ? "Not rated" : grade]),
    },
    {
      label: "Flag",
      name: "flag",
      value: query.flag,
      options: FLAGS.map((flag) => [flag, FLAG_LABELS[flag]]),
    },
    {
      label: "Measured",
      name: "minCoverage",
      value: query.minCoverage ? String(query.minCoverage) : undefined,
      options: [...floors].map((floor) => [String(floor), `At least ${floor}%`]),
    },
  ];
}
