import * as z from "zod";
import { readNewestSeasons, type SeasonRow } from "../../arena/directory.ts";
import { isoTime } from "../../core/time.ts";
import type { Season, SeasonDetail } from "../../protocol/arena/season.ts";
import { decodeCursor, type Page, type PageRequest, toPage } from "../../protocol/paging.ts";
import { dateSchema } from "../../protocol/scalars.ts";
import type { Services } from "../services.ts";

export async function listSeasons(
  services: Services,
  { query }: { query: PageRequest },
): Promise<Page<Season>> {
  const after = decodeCursor(z.tuple([dateSchema, z.string()]), query.cursor);
  const rows = await readNewestSeasons(services.db, { after, limit: query.limit + 1 });
  const page = toPage(rows, query.limit, {
    item: (row) => row,
    position: ({ firstDay, id }) => [firstDay, id],
  });
  return { ...page, items: await Promise.all(page.items.map((row) => current(services, row))) };
}

export async function getSeason(
  services: Services,
  { params }: { params: { id: string } },
): Promise<SeasonDetail> {
  const { season, manifest, checkpoints } = await services.askSeason(params.id, "detail");
  const heads = checkpoints.map((checkpoint) => ({ ...checkpoint, attestation: null }));
  return { ...season, manifest, heads };
}

/** D1's copy is final once a season has no more work. Until then the season itself is asked. */
async function current(services: Services, { id, dueAt, summary }: SeasonRow): Promise<Season> {
  if (dueAt !== null) return services.askSeason(id, "summary");
  return { ...summary, serverTime: isoTime(services.runtime.now()) };
}
