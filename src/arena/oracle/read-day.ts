import { UnavailableError } from "../../core/errors.ts";
import { isoTime, SECOND_MS } from "../../core/time.ts";
import { closeMs, seedMs } from "../../protocol/arena/calendar.ts";
import type { Candidate, Quote } from "../../protocol/arena/universe.ts";
import { lastBlockBefore } from "../../rpc/find-block.ts";
import type { BlockRef, ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import type { DayReading } from "./decide-close.ts";
import { askContracts, observeHour } from "./pool-calls.ts";
import { quotePath } from "./quote.ts";

/** The day's prices, or null until the finalized block has reached its 22:00. */
export async function readDay(
  reader: ChainReader,
  universe: readonly Candidate[],
  date: string,
): Promise<DayReading | null> {
  const block = await finalBlockBefore(reader, closeMs(date));
  return block && readDayAt(reader, universe, date, block);
}

/** The block whose hash seeds the control's draw, or null until it is final. */
export function readSeedBlock(reader: ChainReader, firstDay: string): Promise<BlockRef | null> {
  return finalBlockBefore(reader, seedMs(firstDay));
}

export async function readDayAt(
  reader: ChainReader,
  universe: readonly Candidate[],
  date: string,
  block: BlockRef,
): Promise<DayReading> {
  const quotes = await readQuotes(reader, universe, block.number);
  return { date, blockNumber: block.number, blockHash: block.hash, quotes };
}

/** Both protocols' quotes of each instrument, for the hour that ends at the block. */
export async function readQuotes(
  reader: ChainReader,
  universe: readonly Candidate[],
  block: number,
): Promise<Map<string, Quote[]>> {
  const pools = universe.flatMap(({ paths }) => paths.flatMap((path) => path.pools));
  const calls = new Map(pools.map((pool) => [pool, observeHour(pool)]));
  const hours = await askContracts(reader, calls, block);
  return new Map(
    universe.map((instrument) => [
      instrument.instrumentId,
      instrument.paths.map((path) => quotePath(instrument, path, hours)),
    ]),
  );
}

/** Only a final block at or after the time proves which block was the last before it. */
async function finalBlockBefore(reader: ChainReader, timeMs: number): Promise<BlockRef | null> {
  const finalized = await reader.read(blockHeader("finalized"));
  if (finalized.timestamp * SECOND_MS < timeMs) return null;
  const block = await lastBlockBefore(reader, timeMs / SECOND_MS, finalized);
  if (block !== null) return block;
  throw new UnavailableError("rpc:base", `The chain has no block before ${isoTime(timeMs)}.`);
}
