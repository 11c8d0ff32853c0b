import { defined } from "../../core/errors.ts";
import { counted } from "../../core/text.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { authenticate } from "../oracle/authenticate.ts";
import type { DayReading } from "../oracle/decide-close.ts";
import { readDay, readSeedBlock } from "../oracle/read-day.ts";
import type { Replay } from "./replay.ts";

/**
 * Looks up each day's block by its time, so that an operator cannot substitute a favourable block.
 */
export async function checkChain(
  replay: Replay,
  reader: ChainReader,
  onDay: (done: number, total: number) => void,
): Promise<void> {
  const { findings, manifest, readings, seed } = replay;
  let newestBlock: number | undefined;
  for (const [index, given] of readings.entries()) {
    const found = await readDay(reader, manifest.universe, given.date);
    if (found) compareReadings(replay, given, found);
    else findings.fault("chain", `The chain has no final block for the close of ${given.date}.`);
    newestBlock = found?.blockNumber ?? newestBlock;
    onDay(index + 1, readings.length);
  }

  const impostors =
    newestBlock === undefined
      ? []
      : (await authenticate(reader, manifest.universe, newestBlock)).refusals;
  for (const { instrumentId, detail } of impostors) {
    findings.fault("chain", `${instrumentId}: ${detail}`);
  }
  if (seed) {
    const block = await readSeedBlock(reader, manifest.firstDay);
    const expected = { kind: "seed", blockNumber: block?.number, blockHash: block?.hash };
    findings.compare("chain", "The control's seed", seed, expected);
  }
  const days = counted(readings.length, "day");
  findings.finish("chain", `The quotes of ${days}, the pools' factories and the control's seed.`);
}

function compareReadings({ findings }: Replay, given: DayReading, found: DayReading): void {
  const blockOf = ({ blockNumber, blockHash }: DayReading) => ({ blockNumber, blockHash });
  findings.compare("chain", `The block of ${given.date}`, blockOf(given), blockOf(found));
  for (const [instrumentId, quotes] of given.quotes) {
    const subject = `The close of ${instrumentId} on ${given.date}`;
    const actual = defined(found.quotes.get(instrumentId));
    findings.compare("chain", subject, { quotes }, { quotes: actual });
  }
}
