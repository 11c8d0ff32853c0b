import {
  historyOfSeason,
  type PriceHistory,
  RehearsalError,
} from "../arena/rehearsal/price-history.ts";
import type { Hex } from "../core/hash.ts";
import type { Season } from "../protocol/arena/season.ts";
import type { Client } from "./client.ts";
import { paginate } from "./paging.ts";
import { readCloses } from "./run-agent.ts";

/** A season's closes, to rehearse on. By default those of the newest season that has closed. */
export async function closesFromServer(client: Client, seasonId?: string): Promise<PriceHistory> {
  const id = seasonId ?? (await client.listSeasons({ status: "closed", limit: 1 })).items[0]?.id;
  if (id === undefined) {
    throw new RehearsalError(
      "No season has closed on this server yet. Rehearse on a CSV of closes, or on the pools.",
    );
  }
  const season = await client.getSeason(id);
  const houseSessions = new Map<string, string>();
  for (const { name, publicKey } of season.houseAgents) {
    const [first] = (await client.listIntents(id, { publicKey, limit: 1 })).items;
    if (first) houseSessions.set(name, first.session);
  }
  return historyOfSeason({
    manifest: season.manifest,
    closes: await readCloses(client, id),
    seedBlockHash: await findSeed(client, season),
    houseSessions,
  });
}

/** The seed is logged while entry is open, so the log is read no further than that. */
async function findSeed(client: Client, { id, entryClosesAt }: Season): Promise<Hex | undefined> {
  for await (const { at, event } of paginate((cursor) => client.getSeasonLog(id, { cursor }))) {
    if (event.kind === "seed") return event.blockHash;
    if (at > entryClosesAt) break;
  }
  return undefined;
}
