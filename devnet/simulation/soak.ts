// `npm run soak`: many seeds of the simulation, one after another.
import { Command } from "commander";
import * as z from "zod";
import { parsedBy } from "../../src/cli/options/common.ts";
import { chunk } from "../../src/core/chunk.ts";
import { counted } from "../../src/core/text.ts";
import { SECOND_MS } from "../../src/core/time.ts";
import { addTallies, FAULT_KINDS } from "./fault-kinds.ts";
import { startHarness } from "./harness.ts";
import { runClean, runSeed, type SeedResult } from "./run-seed.ts";

/** workerd and anvil keep something of each run, so they are started afresh this often. */
const SEEDS_PER_RIG = 50;

/** Fewer seeds may miss a rare fault by chance. */
const SEEDS_FOR_EVERY_FAULT = 50;

const PROBLEMS_SHOWN = 5;

interface SoakFlags {
  seeds: number;
  from: number;
  trace?: boolean;
}

type Played = Omit<SeedResult, "trace">;

async function soak({ seeds: count, from, trace }: SoakFlags): Promise<boolean> {
  const seeds = Array.from({ length: count }, (_, index) => from + index);
  const played: Played[] = [];
  for (const group of chunk(seeds, SEEDS_PER_RIG)) {
    const harness = await startHarness();
    const clean = await runClean(harness);
    for (const seed of group) {
      const startedMs = performance.now();
      const { trace: lines, ...result } = await runSeed(harness, seed, clean);
      if (trace) console.log(lines.join("\n"));
      console.log(describeSeed(seed, result, performance.now() - startedMs));
      played.push(result);
    }
    await harness.stop();
  }
  return summarise(played);
}

function describeSeed(seed: number, { tally, problems, calmDays }: Played, tookMs: number) {
  const faults = Object.values(tally).reduce((sum, count) => sum + count);
  const heading = `Seed ${seed} (${counted(faults, "fault")}, ${(tookMs / SECOND_MS).toFixed(1)} s)`;
  if (problems.length === 0) return `${heading} converged in ${counted(calmDays, "day")}`;
  const hidden = problems.length - PROBLEMS_SHOWN;
  return [
    `${heading} FAILED. Replay it: npm run soak -- --from ${seed} --seeds 1 --trace`,
    ...problems.slice(0, PROBLEMS_SHOWN),
    ...(hidden > 0 ? [`and ${hidden} more`] : []),
  ].join("\n  ");
}

function summarise(played: readonly Played[]): boolean {
  const total = addTallies(...played.map(({ tally }) => tally));
  const row = (kind: string, times: unknown, seeds: unknown) =>
    console.log(kind.padEnd(30) + String(times).padStart(8) + String(seeds).padStart(8));
  console.log();
  row("Fault", "Times", "Seeds");
  for (const kind of FAULT_KINDS) {
    row(kind, total[kind], played.filter(({ tally }) => tally[kind]).length);
  }

  const converged = played.filter(({ problems }) => problems.length === 0).length;
  const missing = FAULT_KINDS.filter((kind) => !total[kind]);
  const isUncovered = played.length >= SEEDS_FOR_EVERY_FAULT && missing.length > 0;
  console.log(`\n${converged} of ${counted(played.length, "seed")} converged.`);
  if (isUncovered) console.log(`FAILED: these never fired: ${missing.join(", ")}.`);
  return converged === played.length && !isUncovered;
}

const error = "Give a whole number, at least 1.";
const wholeNumber = parsedBy(z.coerce.number({ error }).int({ error }).min(1, { error }));

const flags = new Command("npm run soak --")
  .description("Play one story under seeded faults, and compare each run with a clean one.")
  .option("--seeds <count>", "how many seeds to run", wholeNumber, 200)
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--trace", "print each fault, and each line that the system logs")
  .parse()
  .opts<SoakFlags>();

// Exiting is enough: Miniflare ends workerd on exit, and each anvil ends with its parent.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
process.exitCode = (await soak(flags)) ? 0 : 1;
