import { RANDOM_BOOK_COUNT } from "../../arena/ranking/random-books.ts";
import type { Entry, PublishedIntent } from "../../protocol/arena/entry.ts";
import type { Season } from "../../protocol/arena/season.ts";
import type { Page as ListPage } from "../../protocol/paging.ts";
import { day, dayRange, dollars, figure } from "../format.ts";
import { Card, Facts, Figures, Notice } from "../parts/blocks.tsx";
import { Heading, Page } from "../parts/page.tsx";
import { Abridged, Foreign, Mono } from "../parts/text.tsx";
import { paths } from "../paths.ts";
import { Curves } from "./curves.tsx";
import { HouseTag, UNNAMED } from "./entry-name.tsx";
import { bpsOfCapital, Gain } from "./gain.tsx";
import { EntertainmentLabel, VoidNotice } from "./season-frame.tsx";
import { Theses } from "./theses.tsx";

interface EntryPageProps {
  season: Season;
  entry: Entry;
  control: Entry | undefined;
  theses: ListPage<PublishedIntent>;
}

export function EntryPage({ season, entry, control, theses }: EntryPageProps) {
  const { publicKey, waiting, sealed } = entry;
  const name = entry.name ?? UNNAMED;
  const titleOf = ({ session, intentHash, allocations }: PublishedIntent) => {
    const fill = entry.fills.find((each) => each.intentHash === intentHash);
    return (
      <>
        Session of {day(session)}{" "}
        {allocations.length > 0 && (
          <span class="note id">{fill ? `filled on ${day(fill.date)}` : "not filled"}</span>
        )}
      </>
    );
  };
  return (
    <Page title={`${name} in season ${season.id}`} section="Arena">
      <Heading
        above={<a href={paths.season(season.id)}>Season {season.id}</a>}
        title={
          <>
            <Foreign text={name} /> <HouseTag season={season} entry={entry} />
          </>
        }
        aside={
          !season.voided && (
            <a class="button quiet" href={paths.career(publicKey)}>
              Career
            </a>
          )
        }
      >
        <p class="muted">
          <Mono>{publicKey}</Mono>
        </p>
      </Heading>
      <VoidNotice season={season} />
      <Standing season={season} entry={entry} />
      {sealed && (
        <Notice>
          <strong>A thesis for {day(sealed.session)} is sealed.</strong> Its hash is{" "}
          <Abridged hex={sealed.intentHash} />.
        </Notice>
      )}
      {waiting && (
        <Notice tone="warn">
          <strong>The thesis of {day(waiting.session)} has not filled.</strong> {waiting.reason}
        </Notice>
      )}
      {entry.marks.length > 1 && !entry.abstaining && (
        <div class="columns">
          <Curves season={season} entries={[entry]} control={control} />
          <Holdings entry={entry} />
        </div>
      )}
      <Theses season={season} theses={theses} titleOf={titleOf} />
    </Page>
  );
}

function Standing({ season, entry }: Pick<EntryPageProps, "season" | "entry">) {
  const { result } = season;
  const { rank, scoreBps, percentile } = entry;
  const rows = {
    Rank: result && (rank === null ? "Unranked" : `${figure(rank)} of ${figure(result.fieldSize)}`),
    Score: scoreBps !== null && <Gain bps={scoreBps} />,
    Percentile: percentile !== null && (
      <>
        {percentile}
        <p class="note">of {figure(RANDOM_BOOK_COUNT)} random books</p>
      </>
    ),
    "Active return": <Gain bps={bpsOfCapital(entry.activeCents, season)} />,
    Book: dollars(entry.valueCents),
  };
  return (
    <Card title={result ? "Result" : "So far"} aside={result && dayRange(result.from, result.to)}>
      <Figures rows={rows} />
      {result && <EntertainmentLabel />}
    </Card>
  );
}

function Holdings({ entry: { holdings, cashCents, marks } }: { entry: Entry }) {
  const held = holdings.map(({ instrumentId, valueCents }) => [instrumentId, dollars(valueCents)]);
  const markedOn = marks.at(-1)?.date;
  return (
    <Card title="Holdings" aside={markedOn && day(markedOn)}>
      <Facts rows={{ ...Object.fromEntries(held), "In cash": dollars(cashCents) }} />
    </Card>
  );
}
