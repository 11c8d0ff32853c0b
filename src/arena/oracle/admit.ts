import { ascending } from "../../core/integer-math.ts";
import { isoDate, SECOND_MS } from "../../core/time.ts";
import { addDays, closeMs } from "../../protocol/arena/calendar.ts";
import type {
  AdmissionRefusal,
  Candidate,
  Close,
  Instrument,
} from "../../protocol/arena/universe.ts";
import { BASE } from "../../protocol/chains.ts";
import { CONTRACTS } from "../../rpc/address-book.ts";
import { lastBlockBefore } from "../../rpc/find-block.ts";
import type { BlockRef, ChainReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { authenticate } from "./authenticate.ts";
import type { DayReading } from "./decide-close.ts";
import { HISTORY_DAYS, judgeCandidate } from "./judge-candidate.ts";
import { readDayAt, readQuotes } from "./read-day.ts";

export interface Admission {
  /** Those admitted, in the order given. */
  universe: Instrument[];
  /** Their closes on the last 31 days that are final: by date, then in the universe's order. */
  history: Close[];
  rejected: AdmissionRefusal[];
}

/** Measures each candidate on chain, as of the newest final block. */
export async function admit(
  reader: ChainReader,
  file: { universe: readonly Candidate[]; minDepthUsd: number },
): Promise<Admission> {
  const head = await reader.read(blockHeader("finalized"));
  const rejected = await screen(reader, file.universe, head);
  const candidates = file.universe.filter(({ instrumentId }) =>
    rejected.every((refusal) => refusal.instrumentId !== instrumentId),
  );
  const admission: Admission = { universe: [], history: [], rejected };
  if (candidates.length === 0) return admission;

  const current = await readQuotes(reader, candidates, head.number);
  const readings = await readHistory(reader, candidates, head);
  for (const candidate of candidates) {
    const measurements = { current: current.get(candidate.instrumentId) ?? [], readings };
    const verdict = judgeCandidate(candidate, measurements, file.minDepthUsd);
    if ("refusal" in verdict) {
      rejected.push(verdict.refusal);
      continue;
    }
    admission.universe.push(verdict.instrument);
    admission.history.push(...verdict.history);
  }
  admission.history.sort((left, right) => ascending(left.date, right.date));
  return admission;
}

/** The refusals that need no prices. */
async function screen(reader: ChainReader, candidates: readonly Candidate[], head: BlockRef) {
  const isUsdc = ({ token }: Candidate) => token === CONTRACTS[BASE].usdc;
  const others = candidates.filter((candidate) => !isUsdc(candidate));
  const refusals = await authenticate(reader, others, head.number);
  for (const { instrumentId } of candidates.filter(isUsdc)) {
    refusals.push({ instrumentId, reason: "stablecoin", detail: "USDC is the season's cash." });
  }
  return refusals;
}

async function readHistory(reader: ChainReader, candidates: readonly Candidate[], head: BlockRef) {
  const headMs = head.timestamp * SECOND_MS;
  const today = isoDate(headMs);
  const newest = closeMs(today) <= headMs ? today : addDays(today, -1);
  const readDate = async (date: string): Promise<DayReading[]> => {
    const block = await lastBlockBefore(reader, closeMs(date) / SECOND_MS, head);
    return block === null ? [] : [await readDayAt(reader, candidates, date, block)];
  };
  const dates = Array.from({ length: HISTORY_DAYS }, (_, daysAgo) => addDays(newest, -daysAgo));
  return (await Promise.all(dates.reverse().map(readDate))).flat();
}
