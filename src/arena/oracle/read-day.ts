import { UnavailableError } from "../../core/errors.ts";
import { isoDate, isoTime, SECOND_MS } from "../../core/time.ts";
import type { Candidate, PricePath, Quote } from "../../protocol/arena/universe.ts";
import { lastBlockBefore } from "../../rpc/find-block.ts";
import type { BlockRef, ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { addDays, closeMs, seedMs } from "../rules/calendar.ts";
import type { DayReading } from "./decide-close.ts";
import { askContracts, observeHour } from "./pool-calls.ts";
import { type PoolHours, quotePath } from "./quote.ts";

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

async function readDayAt(
  reader: ChainReader,
  universe: readonly Candidate[],
  date: string,
  block: BlockRef,
): Promise<DayReading> {
  const quotes = await readQuotes(reader, universe, block.number);
  return { date, blockNumber: block.number, blockHash: block.hash, quotes };
}

/** Both protocols' quotes of each instrument, for the hour that ends at the block. */
async function readQuotes(
  reader: ChainReader,
  universe: readonly Candidate[],
  block: number,
): Promise<Map<string, Quote[]>> {
  const paths = universe.flatMap((instrument) => instrument.paths);
  return quoteUniverse(universe, await readHours(reader, paths, block));
}

/** What each pool of the paths says of the hour that ends at the block. */
export function readHours(
  reader: ChainReader,
  paths: readonly PricePath[],
  block: number,
): Promise<PoolHours> {
  const pools = paths.flatMap((path) => path.pools);
  return askContracts(reader, new Map(pools.map((pool) => [pool, observeHour(pool)])), block);
}

function quoteUniverse(universe: readonly Candidate[], hours: PoolHours) {
  return new Map(
    universe.map((instrument) => [
      instrument.instrumentId,
      instrument.paths.map((path) => quotePath(instrument, path, hours)),
    ]),
  );
}

/** One day's close, before any path is chosen to price an instrument by. */
export interface PoolDay extends Omit<DayReading, "quotes"> {
  hours: PoolHours;
}

export function newestCloseDate(head: BlockRef): string {
  const headMs = head.timestamp * SECOND_MS;
  const today = isoDate(headMs);
  return closeMs(today) <= headMs ? today : addDays(today, -1);
}

/** The `count` closes that end with that of `to`, oldest first. Days before the chain are left out. */
export async function readPoolDays(
  reader: ChainReader,
  paths: readonly PricePath[],
  { head, to, count }: { head: BlockRef; to: string; count: number },
): Promise<PoolDay[]> {
  const readDate = async (date: string): Promise<PoolDay[]> => {
    const block = await lastBlockBefore(reader, closeMs(date) / SECOND_MS, head);
    if (block === null) return [];
    const hours = await readHours(reader, paths, block.number);
    return [{ date, blockNumber: block.number, blockHash: block.hash, hours }];
  };
  const dates = Array.from({ length: count }, (_, index) => addDays(to, index + 1 - count));
  return (await Promise.all(dates.map(readDate))).flat();
}

export function quoteDays(universe: readonly Candidate[], days: readonly PoolDay[]): DayReading[] {
  return days.map(({ hours, ...day }) => ({ ...day, quotes: quoteUniverse(universe, hours) }));
}

/** The last block before a time is certain only once a later block is final. */
async function finalBlockBefore(reader: ChainReader, timeMs: number): Promise<BlockRef | null> {
  const finalized = await reader.read(blockHeader("finalized"));
  if (finalized.timestamp * SECOND_MS < timeMs) return null;
  const block = await lastBlockBefore(reader, timeMs / SECOND_MS, finalized);
  if (block !== null) return block;
  throw new UnavailableError("rpc:base", `The chain has no block before ${isoTime(timeMs)}.`);
}
