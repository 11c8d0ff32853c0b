import { stringify } from "csv-stringify/sync";
import { formatUnits } from "viem/utils";
import { closeOrCarry } from "../../arena/oracle/decide-close.ts";
import { MAX_THRESHOLD_BPS } from "../../arena/oracle/judge-candidate.ts";
import { closesFromBundle } from "../../arena/rehearsal/closes-bundle.ts";
import { closesFromCsv } from "../../arena/rehearsal/closes-csv.ts";
import { type PriceHistory, RehearsalError } from "../../arena/rehearsal/price-history.ts";
import { isUrl } from "../../backtest/lists/list-source.ts";
import { decodeSavedText } from "../../files/text.ts";
import { createClient } from "../../sdk/client.ts";
import { closesFromServer } from "../../sdk/closes-from-server.ts";
import { openBundle, splitSeasonPath } from "../bundle/open-bundle.ts";
import { type Io, UsageError } from "../io.ts";

/** Ten years of thirty instruments, a row for each close, take about 4 MiB. */
const MAX_CSV_BYTES = 32 * 2 ** 20;

/** From a server, one of its seasons, or a bundle or CSV in a file or at a URL. */
export async function loadCloses(io: Io, location: string): Promise<PriceHistory> {
  try {
    return await (fromServer(io, location) ?? fromBytes(openBundle(io, location).bytes));
  } catch (error) {
    if (!(error instanceof RehearsalError)) throw error;
    // A URL may hold a key.
    const source = isUrl(location) ? "the closes at that URL" : location;
    throw new UsageError(`Cannot use ${source}.\n${error.message}`);
  }
}

function fromServer({ runtime }: Io, location: string): Promise<PriceHistory> | undefined {
  if (!isUrl(location) || !URL.canParse(location)) return undefined;
  const url = new URL(location);
  const { prefix = "", seasonId } = splitSeasonPath(url.pathname.replace(/\/closes\/?$/, ""));
  if (seasonId === undefined && !/^\/(?:arena\/?)?$/.test(url.pathname)) return undefined;
  const { fetch, sleep } = runtime;
  return closesFromServer(createClient({ url: url.origin + prefix, fetch, sleep }), seasonId);
}

async function fromBytes(source: AsyncIterable<Uint8Array>): Promise<PriceHistory> {
  const chunks = source[Symbol.asyncIterator]();
  const first: Uint8Array = (await chunks.next()).value ?? new Uint8Array();
  async function* whole() {
    yield first;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  if (/^\s*[[{]/.test(decodeSavedText(first.subarray(0, 64)))) return closesFromBundle(whole());

  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of whole()) {
    length += chunk.length;
    if (length > MAX_CSV_BYTES) throw new RehearsalError("A CSV of closes may have 32 MiB.");
    parts.push(chunk);
  }
  return closesFromCsv(Buffer.concat(parts));
}

/** A column for each instrument. A price that no season would have accepted is an empty cell. */
export function toClosesCsv({ universe, readings }: PriceHistory, minDepthUsd: number): string {
  const rows = readings.map((reading) => [
    reading.date,
    ...universe.map((candidate) => {
      const instrument = { thresholdBps: MAX_THRESHOLD_BPS, ...candidate };
      const close = closeOrCarry(instrument, minDepthUsd, reading, {
        price: "0",
        refusalsInRow: 0,
      });
      return close.carried ? "" : formatUnits(BigInt(close.price), 18);
    }),
  ]);
  return stringify([["date", ...universe.map(({ instrumentId }) => instrumentId)], ...rows]);
}
