// Runs on a bare checkout: nothing that it imports may import an installed package.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { FORMULAS } from "./formulas.ts";
import { type BenchFigures, findFaults, runBench } from "./run-bench.ts";

const FIGURES_FILE = join(import.meta.dirname, "../../src/arena/ranking/bench-figures.json");
const LABEL_WIDTH = 56;
const COLUMN_WIDTH = 15;

const { values: flags } = parseArgs({
  options: { json: { type: "boolean" }, write: { type: "boolean" } },
});
const startedMs = performance.now();
const figures = runBench(FORMULAS);
const elapsedMs = Math.round(performance.now() - startedMs);

const json = JSON.stringify(figures, null, 2);
if (flags.write) writeFileSync(FIGURES_FILE, `${json}\n`);
console.log(flags.json ? json : `${formatFigures(figures)}\n\nMeasured in ${elapsedMs} ms.`);

const faults = findFaults(figures);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length === 0 ? 0 : 1;

function formatFigures({ assumptions, populations, invariants, formulas }: BenchFigures): string {
  const row = (label: string, cell: (formula: (typeof formulas)[number]) => string | undefined) =>
    label.padEnd(LABEL_WIDTH) + formulas.map((it) => cell(it)?.padStart(COLUMN_WIDTH)).join("");
  const { seasons, days, marketVolatility, trackingError, skill } = assumptions;
  return [
    `${populations.length} populations × ${seasons} seasons of ${days} days. Market volatility ${percent(marketVolatility)}, tracking error ${percent(trackingError)}, skill = information ratio ${skill}.`,
    "",
    ...formulas.map((it) => `${it.name}${it.isRejected ? " (rejected)" : ""}: ${it.description}`),
    "",
    row("Mean score", (it) => it.name),
    ...populations.map((label, index) => row(label, (it) => it.meanScores[index]?.toFixed(4))),
    "",
    row("Seasons that end above zero", (it) => it.name),
    ...populations.map((label, index) =>
      row(label, (it) => percent(it.positiveShares[index] ?? 0)),
    ),
    "",
    row("Break-even information ratio", (it) => it.breakEvenSkill.toFixed(2)),
    row("Seasons in which a coin flip beats a skilled agent", (it) => percent(it.coinBeatsSkill)),
    "",
    row("Invariant", (it) => it.name),
    ...invariants.map((statement, index) =>
      row(`${index + 1}. ${statement}`, (it) => (it.holds[index] ? "pass" : "FAIL")),
    ),
  ].join("\n");
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
