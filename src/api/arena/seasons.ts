import * as z from "zod";
import { readNewestSeasons, type SeasonRow } from "../../arena/directory.ts";
import { BUNDLE_SECTIONS, type BundleSection } from "../../arena/season/views/bundle.ts";
import { isoTime } from "../../core/time.ts";
import type {
  getEntryRoute,
  getLeaderboardRoute,
  getLogRoute,
  listClosesRoute,
  listIntentsRoute,
} from "../../protocol/arena/routes.ts";
import type { Season, SeasonDetail } from "../../protocol/arena/season.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../protocol/paging.ts";
import { refuse } from "../../protocol/problem.ts";
import type { Route, RouteInput } from "../../protocol/route.ts";
import { dateSchema } from "../../protocol/scalars.ts";
import type { ArenaServices, Services } from "../services.ts";

export async function listSeasons(
  services: Services,
  { query }: { query: PageRequest & { status?: Season["status"] } },
): Promise<Page<Season>> {
  const after = decodeCursor(z.tuple([dateSchema, z.string()]), query.cursor);
  const { status, limit } = query;
  const rows = await readNewestSeasons(services.db, { status, after, limit: limit + 1 });
  const page = toPage(rows, limit, {
    item: (row) => row,
    position: ({ firstDay, id }) => [firstDay, id],
  });
  const items = await Promise.all(page.items.map((row) => current(services, row)));
  // A season may have moved on in the moment since D1 last heard from it.
  return { ...page, items: items.filter((season) => !status || season.status === status) };
}

export async function getSeason(
  services: Services,
  { params }: { params: { id: string } },
): Promise<SeasonDetail> {
  const { season, manifest, checkpoints } = await services.askSeason(params.id, (it) =>
    it.detail(),
  );
  const attested = await services.headAttestations(params.id);
  const heads = checkpoints.map((checkpoint) => ({
    ...checkpoint,
    attestation:
      attested.find(({ position }) => position === checkpoint.position)?.attestation ?? null,
  }));
  return { ...season, manifest, heads };
}

/** D1's copy is final once a season has no more work. Until then the season itself is asked. */
async function current(services: Services, { id, dueAt, summary }: SeasonRow): Promise<Season> {
  if (dueAt !== null) return services.askSeason(id, (season) => season.summary());
  return { ...summary, serverTime: isoTime(services.runtime.now()) };
}

type ListInput<R extends Route> = Pick<RouteInput<R>, "params" | "query">;

export function listCloses(services: Services, input: ListInput<typeof listClosesRoute>) {
  return services.askSeason(input.params.id, (season) => season.closes(input.query));
}

export function listIntents(services: Services, input: ListInput<typeof listIntentsRoute>) {
  return services.askSeason(input.params.id, (season) => season.intents(input.query));
}

export function getSeasonLog(services: Services, input: ListInput<typeof getLogRoute>) {
  return services.askSeason(input.params.id, (season) => season.log(input.query));
}

export function getSeasonLeaderboard(
  services: Services,
  input: ListInput<typeof getLeaderboardRoute>,
) {
  return services.askSeason(input.params.id, (season) => season.leaderboard(input.query));
}

export async function getEntry(
  services: Services,
  { params }: Pick<RouteInput<typeof getEntryRoute>, "params">,
) {
  const entry = await services.askSeason(params.id, (season) => season.entry(params.publicKey));
  return (
    entry ?? refuse("not-found", "This key has not entered the season. Its first sequence is 1.")
  );
}

/** Streams a season's record, asking for each chunk only when the reader wants it. */
export async function getSeasonBundle(
  { askSeason }: Pick<ArenaServices, "askSeason">,
  { params: { id } }: { params: { id: string } },
): Promise<Response> {
  const { opening, pin, ending } = await askSeason(id, (season) => season.openBundle());
  const readChunk = (section: BundleSection, from: number) =>
    askSeason(id, (season) => season.bundleChunk(pin, section, from));

  async function* pieces() {
    yield `[\n${JSON.stringify(opening)},\n`;
    for (const section of BUNDLE_SECTIONS) {
      for (let from: number | null = 0; from !== null; ) {
        const chunk = await readChunk(section, from);
        if (chunk.lines.length > 0) yield `${chunk.lines.join(",\n")},\n`;
        from = chunk.next;
      }
    }
    yield `${JSON.stringify(ending)}\n]\n`;
  }

  const source = pieces();
  const encoder = new TextEncoder();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const piece = await source.next();
      if (piece.done) controller.close();
      else controller.enqueue(encoder.encode(piece.value));
    },
  });
  const headers = {
    "content-type": "application/json",
    "content-disposition": `attachment; filename="${opening.manifest.id}.bundle.json"`,
  };
  return new Response(stream, { headers });
}
