import { ascending } from "../../core/integer-math.ts";
import { DAY_MS } from "../../core/time.ts";
import type { SeasonFile } from "../../protocol/arena/season-file.ts";
import { UNIVERSE_LIMITS } from "../../protocol/arena/universe.ts";
import type { Progress } from "../../protocol/jobs.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { admit } from "../oracle/admit.ts";
import { HISTORY_DAYS } from "../oracle/judge-candidate.ts";
import { newestCloseDate, type PoolDay, quoteDays, readPoolDays } from "../oracle/read-day.ts";
import { addDays } from "../rules/calendar.ts";
import { MAX_HISTORY_DAYS, type PriceHistory, RehearsalError } from "./price-history.ts";

/** Without a first day, windows are read for this many seasons back. */
const DEFAULT_SEASONS = 3;

const DAYS_AT_A_TIME = 10;

/** Admits the file's tokens as a season would today, and reads their pools at each earlier close. */
export async function closesFromPools(
  reader: ChainReader,
  file: Pick<SeasonFile, "universe" | "minDepthUsd" | "days">,
  options: { from?: string; to?: string; onProgress?(progress: Progress): void },
): Promise<PriceHistory> {
  const head = await reader.read(blockHeader("finalized"));
  const newest = newestCloseDate(head);
  const to = options.to !== undefined && options.to < newest ? options.to : newest;
  const from = options.from ?? addDays(to, 1 - DEFAULT_SEASONS * file.days);
  const total = HISTORY_DAYS + (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  if (from > to || total > MAX_HISTORY_DAYS) {
    throw new RehearsalError(`Choose a first day within ${MAX_HISTORY_DAYS} days before ${to}.`);
  }

  const { universe, rejected } = await admit(reader, file);
  const notes = rejected.map(
    ({ instrumentId, detail }) => `${instrumentId} is left out. ${detail}`,
  );
  if (universe.length < UNIVERSE_LIMITS.minInstruments) {
    const need = `A season needs ${UNIVERSE_LIMITS.minInstruments} instruments, and ${universe.length} passed admission.`;
    throw new RehearsalError([need, ...notes].join("\n"));
  }

  const paths = universe.flatMap((instrument) => instrument.paths);
  const days: PoolDay[] = [];
  for (let done = 0; done < total; done += DAYS_AT_A_TIME) {
    options.onProgress?.({ stage: "closes", done, total });
    const count = Math.min(DAYS_AT_A_TIME, total - done);
    const read = await readPoolDays(reader, paths, { head, to: addDays(to, -done), count });
    days.push(...read);
    if (read.length < count) break;
  }
  days.sort((left, right) => ascending(left.date, right.date));
  return { universe, readings: quoteDays(universe, days), notes };
}
