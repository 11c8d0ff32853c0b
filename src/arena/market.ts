import { MINUTE_MS } from "../core/time.ts";
import type { SeasonFile } from "../protocol/arena/season-file.ts";
import type { Instrument } from "../protocol/arena/universe.ts";
import { BASE } from "../protocol/chains.ts";
import type { BlockRef, OpenReader } from "../rpc/reader.ts";
import { type Admission, admit } from "./oracle/admit.ts";
import type { DayReading } from "./oracle/decide-close.ts";
import { readDay, readSeedBlock } from "./oracle/read-day.ts";

/** All that a season asks of the chain. Null means that the block is not final yet. */
export interface Market {
  admit(file: SeasonFile): Promise<Admission>;
  readDay(universe: readonly Instrument[], date: string): Promise<DayReading | null>;
  readSeedBlock(firstDay: string): Promise<BlockRef | null>;
}

// Both are well inside the hour between a deadline and its close, and an alarm's 15 minutes.
const CLOSE_READ_MS = 2 * MINUTE_MS;
const ADMISSION_READ_MS = 10 * MINUTE_MS;

export function marketOnBase(openReader: OpenReader): Market {
  const reader = (maxMs: number) => openReader(BASE, { lane: "closes", maxMs });
  return {
    admit: (file) => admit(reader(ADMISSION_READ_MS), file),
    readDay: (universe, date) => readDay(reader(CLOSE_READ_MS), universe, date),
    readSeedBlock: (firstDay) => readSeedBlock(reader(CLOSE_READ_MS), firstDay),
  };
}
