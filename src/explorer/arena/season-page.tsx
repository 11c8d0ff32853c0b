import { RANDOM_BOOK_COUNT } from "../../arena/ranking/random-books.ts";
import { counted } from "../../core/text.ts";
import type { LeaderboardItem } from "../../protocol/arena/entry.ts";
import type { Season, SeasonDetail } from "../../protocol/arena/season.ts";
import type { Close } from "../../protocol/arena/universe.ts";
import type { Page } from "../../protocol/paging.ts";
import { dayRange, dollars, figure, percent } from "../format.ts";
import { Card, Empty, Notice, Pager } from "../parts/blocks.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { paths } from "../paths.ts";
import { Refusals } from "./closes-page.tsx";
import { Curves } from "./curves.tsx";
import { controlKeyOf, EntryLink } from "./entry-name.tsx";
import { bpsOfCapital, Gain } from "./gain.tsx";
import { HowToEnter, NextSession, Rules, SeasonProof } from "./season-cards.tsx";
import { EntertainmentLabel, SeasonFrame } from "./season-frame.tsx";

const WEIGHTS_SHOWN = 3;

interface SeasonPageProps {
  season: SeasonDetail;
  entries: Page<LeaderboardItem>;
  control: LeaderboardItem | undefined;
  carried: Page<Close>;
}

export function SeasonPage({ season, entries, control, carried }: SeasonPageProps) {
  const hasBegun = season.lastCloseDate >= season.firstDay;
  return (
    <SeasonFrame season={season} tab="Overview">
      <NextSession season={season} />
      {season.result && <Ranking season={season} entries={entries} control={control} />}
      <div class="columns">
        <div class="stack">
          {season.status === "open" && <HowToEnter season={season} />}
          {!season.result && <Entries season={season} entries={entries} />}
          <Curves season={season} entries={entries.items} control={control} />
          {hasBegun && (
            <Refusals
              closes={carried.items}
              aside={
                <a href={paths.closes(season.id)}>
                  {carried.nextCursor ? "Later ones, and all closes" : "All closes"}
                </a>
              }
            />
          )}
        </div>
        <aside class="stack">
          <Rules season={season} />
          <SeasonProof season={season} />
        </aside>
      </div>
    </SeasonFrame>
  );
}

function Ranking({ season, entries, control }: Omit<SeasonPageProps, "carried">) {
  const { result } = season;
  if (result === null) return null;
  const isControl = ({ publicKey }: LeaderboardItem) => publicKey === controlKeyOf(season);
  // The control is what each rank is read against, so it is on every page.
  const rows =
    control && !entries.items.some(isControl) ? withEntry(entries.items, control) : entries.items;
  const columns: Column<LeaderboardItem>[] = [
    { title: "Rank", isNarrow: true, cell: ({ rank }) => <strong>{rank ?? "–"}</strong> },
    entryColumn(season),
    { ...activeColumn(season), isMinor: true },
    {
      title: "Largest fall",
      isNumber: true,
      isMinor: true,
      cell: ({ fallCents }) => `${(bpsOfCapital(fallCents, season) / 100).toFixed(2)}%`,
    },
    { title: "Percentile", isNumber: true, isMinor: true, cell: (row) => row.percentile ?? "–" },
    {
      title: "Score",
      isNumber: true,
      cell: ({ scoreBps, percentile }) => (
        <>
          <strong>
            <Gain bps={scoreBps ?? 0} />
          </strong>
          {percentile !== null && <p class="note on-phone">percentile {percentile}</p>}
        </>
      ),
    },
  ];
  return (
    <Card
      title="Ranking"
      aside={`${dayRange(result.from, result.to)}, field of ${figure(result.fieldSize)}`}
      note={`The score is active return, less a part of its largest fall. The percentile is among ${counted(RANDOM_BOOK_COUNT, "random book")}.`}
    >
      <EntertainmentLabel />
      {result.onCarriedCloses && (
        <Notice tone="warn">
          <strong>It ended on carried closes.</strong> No day after its last gave a price for every
          instrument.
        </Notice>
      )}
      <Table label="Entries by rank" columns={columns} rows={rows} isMarked={isControl} />
      <Pager nextCursor={entries.nextCursor} />
    </Card>
  );
}

function withEntry(rows: LeaderboardItem[], entry: LeaderboardItem): LeaderboardItem[] {
  const placeOf = ({ rank }: LeaderboardItem) => rank ?? Number.MAX_SAFE_INTEGER;
  return [...rows, entry].sort((left, right) => placeOf(left) - placeOf(right));
}

function Entries({ season, entries }: Pick<SeasonPageProps, "season" | "entries">) {
  const columns: Column<LeaderboardItem>[] = [
    entryColumn(season),
    { title: "Book", isNumber: true, isMinor: true, cell: (row) => dollars(row.valueCents) },
    activeColumn(season),
  ];
  return (
    <Card title="Entries" note="In order of entry. Only a closed season has ranks.">
      {entries.items.length === 0 ? (
        <Empty>
          {season.voided
            ? "No entry was published."
            : "Nothing is published yet. An entry shows once its first session has opened."}
        </Empty>
      ) : (
        <Table
          label="Entries so far"
          columns={columns}
          rows={entries.items}
          isMarked={({ publicKey }) => publicKey === controlKeyOf(season)}
        />
      )}
      <Pager nextCursor={entries.nextCursor} />
    </Card>
  );
}

function entryColumn(season: Season): Column<LeaderboardItem> {
  return {
    title: "Entry",
    cell: (entry) => (
      <>
        <EntryLink season={season} entry={entry} />
        <p class={entry.abstaining ? "note" : "note minor"}>{describeWeights(entry)}</p>
      </>
    ),
  };
}

function activeColumn(season: Season): Column<LeaderboardItem> {
  return {
    title: "Active return",
    isNumber: true,
    cell: ({ activeCents }) => <Gain bps={bpsOfCapital(activeCents, season)} />,
  };
}

function describeWeights({ weights, abstaining }: LeaderboardItem): string {
  if (abstaining) return "Abstained, so it is not ranked";
  const largest = weights
    .toSorted((left, right) => right.weightBps - left.weightBps)
    .slice(0, WEIGHTS_SHOWN)
    .map(({ instrumentId, weightBps }) => `${instrumentId}\u00a0${percent(weightBps)}`);
  const rest = weights.length - largest.length;
  return largest.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
