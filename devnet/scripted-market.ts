import type { Market } from "../src/arena/announce.ts";
import type { Admission } from "../src/arena/oracle/admit.ts";
import type { DayReading } from "../src/arena/oracle/decide-close.ts";
import { HISTORY_DAYS, judgeCandidate } from "../src/arena/oracle/judge-candidate.ts";
import { addDays, closeMs, deadlineMs } from "../src/arena/rules/calendar.ts";
import { defined } from "../src/core/errors.ts";
import { type Hex, sha256Hex } from "../src/core/hash.ts";
import { DAY_MS, HOUR_MS, isoDate, SECOND_MS } from "../src/core/time.ts";
import type { Candidate, Quote } from "../src/protocol/arena/universe.ts";

/** An instrument's price in USD on a day: one for both protocols, or one for each. */
export type PriceScript = (instrumentId: string, date: string) => number | (number | null)[];

const PROTOCOLS = ["uniswap-v3", "pancakeswap-v3"] as const;
const DEPTH_USD = 1_000_000;

export function scriptedUniverse(instrumentIds: readonly string[]): Candidate[] {
  const addressFor = (label: string) => sha256Hex(label).slice(0, 42) as Hex;
  return instrumentIds.map((instrumentId) => ({
    instrumentId,
    token: addressFor(instrumentId),
    decimals: 18,
    paths: PROTOCOLS.map((protocol) => ({
      protocol,
      pools: [addressFor(protocol + instrumentId)],
    })),
  }));
}

/** A market without a chain, for tests and benchmarks of the season itself. */
export function scriptedMarket(priceOf: PriceScript, finalizedMs: () => number): Market {
  const read = (universe: readonly Candidate[], date: string): DayReading => ({
    date,
    blockNumber: closeMs(date) / SECOND_MS,
    blockHash: sha256Hex(date),
    quotes: new Map(universe.map(({ instrumentId: id }) => [id, toQuotes(priceOf(id, date))])),
  });
  return {
    async admit({ universe: listings, minDepthUsd }) {
      const universe = listings.map((listing) => ({
        ...defined(scriptedUniverse([listing.instrumentId])[0]),
        ...listing,
      }));
      const today = isoDate(finalizedMs());
      const newest = closeMs(today) <= finalizedMs() ? today : isoDate(finalizedMs() - DAY_MS);
      const readings = Array.from({ length: HISTORY_DAYS }, (_, index) =>
        read(universe, addDays(newest, index + 1 - HISTORY_DAYS)),
      );
      return judgeAll(universe, readings, minDepthUsd);
    },
    readDay: async (universe, date) =>
      closeMs(date) <= finalizedMs() ? read(universe, date) : null,
    async readSeedBlock(firstDay) {
      const timestamp = (deadlineMs(firstDay) - HOUR_MS) / SECOND_MS;
      if (timestamp * SECOND_MS > finalizedMs()) return null;
      return { number: timestamp, hash: sha256Hex(`seed of ${firstDay}`), timestamp };
    },
  };
}

function judgeAll(universe: readonly Candidate[], readings: DayReading[], minDepthUsd: number) {
  const admission: Admission = { universe: [], history: [], rejected: [], shortRings: [] };
  for (const candidate of universe) {
    const current = defined(readings.at(-1)?.quotes.get(candidate.instrumentId));
    const verdict = judgeCandidate(candidate, { current, readings }, minDepthUsd);
    if ("refusal" in verdict) {
      admission.rejected.push(verdict.refusal);
      continue;
    }
    admission.universe.push(verdict.instrument);
    admission.history.push(...verdict.history);
  }
  admission.history.sort((left, right) => Date.parse(left.date) - Date.parse(right.date));
  return admission;
}

function toQuotes(prices: ReturnType<PriceScript>): Quote[] {
  return PROTOCOLS.map((protocol, index) => {
    const usd = typeof prices === "number" ? prices : (prices[index] ?? null);
    if (usd === null) return { protocol, price: null, depthUsd: null };
    return {
      protocol,
      price: String(BigInt(Math.round(usd * 1e6)) * 10n ** 12n),
      depthUsd: DEPTH_USD,
    };
  });
}
