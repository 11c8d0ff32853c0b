import * as z from "zod";
import { readNewestSeasons, type SeasonRow } from "../../arena/directory.ts";
import { isoTime } from "../../core/time.ts";
import type { Season, SeasonDetail } from "../../protocol/arena/season.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../protocol/paging.ts";
import { dateSchema } from "../../protocol/scalars.ts";
import type { Services } from "../services.ts";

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
  const { season, manifest, checkpoints } = await services.askSeason(params.id, "detail");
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
  if (dueAt !== null) return services.askSeason(id, "summary");
  return { ...summary, serverTime: isoTime(services.runtime.now()) };
}
