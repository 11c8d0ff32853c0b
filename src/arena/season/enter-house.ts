import { HOUR_MS, MINUTE_MS } from "../../core/time.ts";
import { type ArenaAgent, askAgent, composeIntent, marketDataOf, signIntent } from "../agent.ts";
import { HOUSE_AGENTS } from "../house/agents.ts";
import { addDays, deadlineMs } from "../rules/calendar.ts";
import { isEntryOpen } from "../rules/intake.ts";
import { readSubmission } from "../rules/submission.ts";
import { submit } from "./accept-intent.ts";
import type { SeasonHost } from "./host.ts";
import { publishDue } from "./publish.ts";
import { NO_CREDENTIALS } from "./sender.ts";
import { readCloses } from "./store/closes.ts";
import { findEntry } from "./store/entries.ts";
import { appendToLog } from "./store/log.ts";
import { type Progress, readProgress, type SeasonStore, updateProgress } from "./store/progress.ts";
import { viewSeason } from "./views/season.ts";

/**
 * This long before the first deadline, a house agent enters even without the previous day's close.
 */
const LAST_CALL_MS = 30 * MINUTE_MS;

/** The house agents that have yet to enter, each with the time from which it can. */
export function absentHouseAgents(store: SeasonStore, progress: Progress) {
  const { sql, manifest } = store;
  if (progress.voided || !isEntryOpen({ manifest, ...progress })) return [];
  const firstDeadlineMs = deadlineMs(manifest.firstDay);
  const hasEveClose = progress.closedThrough >= addDays(manifest.firstDay, -1);
  const readyAtMs = (agent: ArenaAgent) => {
    if (agent.needs.includes("seed")) return firstDeadlineMs - HOUR_MS;
    return hasEveClose ? Date.parse(manifest.createdAt) : firstDeadlineMs - LAST_CALL_MS;
  };
  return HOUSE_AGENTS.filter((agent) => {
    const listed = manifest.houseAgents.find(({ name }) => name === agent.name);
    return listed !== undefined && findEntry(sql, listed.publicKey) === undefined;
  }).map((agent) => ({ agent, readyAtMs: readyAtMs(agent) }));
}

/** Signs and submits as anyone would, from the closes that anyone can see. */
export async function enterHouseAgent(host: SeasonHost, store: SeasonStore, agent: ArenaAgent) {
  if (agent.needs.includes("seed") && !(await fixSeed(host, store))) return;
  const signer = await host.keys.houseAgent(agent.name);
  const season = viewSeason(store, host.runtime.now());
  const { seedBlockHash } = readProgress(store.sql);
  const marketData = marketDataOf(readCloses(store.sql), seedBlockHash ?? undefined);
  const thesis = await askAgent(agent, { season, marketData });
  const intent = composeIntent(season, { name: agent.name, sequence: 1, thesis });
  const signed = await signIntent(signer, intent);
  await submit(host, store, await readSubmission(signed), NO_CREDENTIALS);
}

/** Logs the control's seed once its block is final, and says whether there is one. */
async function fixSeed({ market, runtime }: SeasonHost, store: SeasonStore): Promise<boolean> {
  const { sql, manifest } = store;
  if (readProgress(sql).seedBlockHash !== null) return true;
  const block = await market.readSeedBlock(manifest.firstDay);
  const nowMs = runtime.now();
  if (block === null || publishDue(store, nowMs).voided) return false;
  sql.transaction(() => {
    appendToLog(sql, nowMs, { kind: "seed", blockNumber: block.number, blockHash: block.hash });
    updateProgress(sql, { seedBlockHash: block.hash });
  });
  return true;
}
