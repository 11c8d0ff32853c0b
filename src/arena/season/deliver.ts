import { defined } from "../../core/errors.ts";
import type { ResultRow } from "../directory.ts";
import { control } from "../house/control.ts";
import { isHouseKey } from "../rules/intake.ts";
import { signHead } from "./accept-intent.ts";
import { dueAtMs } from "./due.ts";
import type { SeasonHost } from "./host.ts";
import { newestIntentBy } from "./store/intents.ts";
import { type OutboxMessage, readOutbox, removeFromOutbox } from "./store/outbox.ts";
import { readProgress, type SeasonStore, updateProgress } from "./store/progress.ts";
import { findStanding, readStandings } from "./store/standings.ts";
import { viewSeason } from "./views/season.ts";

/** Writes the outbox to D1. A message is removed only after D1 has it, so it may arrive twice. */
export async function deliverOutbox(host: SeasonHost, store: SeasonStore): Promise<void> {
  const messages = readOutbox(store.sql);
  for (const { id, message } of messages) {
    await deliverMessage(host, store, message);
    removeFromOutbox(store.sql, id);
  }
  if (messages.some(({ message }) => message.kind === "head")) await host.onHeadsSaved();
}

/** Tells D1 how the season stands, and when cron should look at it again. */
export async function deliverSummary(host: SeasonHost, store: SeasonStore): Promise<void> {
  const summary = viewSeason(store, host.runtime.now());
  const { id, firstDay, status } = summary;
  const { trouble, renewTrouble } = readProgress(store.sql);
  await host.directory.saveSeason({
    id,
    firstDay,
    status,
    summary,
    trouble: trouble ?? renewTrouble,
    dueAt: dueAtMs(store),
  });
}

async function deliverMessage(
  host: SeasonHost,
  store: SeasonStore,
  message: OutboxMessage,
): Promise<void> {
  if (message.kind === "results") return host.directory.saveResults(resultRows(store, message));

  const { sql, manifest, manifestHash } = store;
  const { at, ...checkpoint } = message.checkpoint;
  if (checkpoint.kind !== "deadline") {
    const { position, head } = checkpoint;
    updateProgress(sql, { endSignature: await signHead(host, store, { position, head }) });
  }
  const createdAt = Date.parse(at);
  await host.directory.saveHead({ ...checkpoint, seasonId: manifest.id, manifestHash, createdAt });
}

function resultRows(store: SeasonStore, page: { fromPlace: number; count: number }): ResultRow[] {
  const { sql, manifest } = store;
  const { from, to, fieldSize } = defined(readProgress(sql).result, "a frozen result");
  const controlKey = manifest.houseAgents.find(({ name }) => name === control.name)?.publicKey;
  const controlStanding = controlKey && findStanding(sql, controlKey)?.standing;
  return readStandings(sql, page.fromPlace, page.count).map(({ entryId, standing }) => ({
    publicKey: standing.publicKey,
    seasonId: manifest.id,
    name: defined(newestIntentBy(sql, entryId, to), "a published intent").name,
    isHouse: isHouseKey(manifest, standing.publicKey),
    fromDate: from,
    toDate: to,
    fieldSize,
    rank: standing.rank,
    scoreBps: standing.scoreBps,
    percentile: standing.percentile,
    controlScoreBps: controlStanding?.scoreBps ?? null,
  }));
}
