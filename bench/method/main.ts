import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { dollars } from "../../src/backtest/methods/tr-2.0/money.ts";
import { CEILING_CODES, GRADES } from "../../src/protocol/report.ts";
import type { Farm } from "./cheapest-a.ts";
import { type BenchFigures, findFaults, METHODS, type RowFigures, runBench } from "./run-bench.ts";

const FIGURES_FILE = join(
  import.meta.dirname,
  "../../src/backtest/methods/tr-2.0/bench-figures.json",
);
const WALLET_WIDTH = 76;
const COLUMN_WIDTH = 22;

const { values } = parseArgs({
  options: {
    json: { type: "boolean" },
    write: { type: "boolean" },
    seed: { type: "string", default: "published" },
    wallets: { type: "string", default: "12" },
    without: { type: "string" },
  },
});
const flags = z
  .object({
    wallets: z.coerce.number().int().min(1).max(1000),
    without: z.enum(CEILING_CODES).optional(),
  })
  .safeParse(values);
if (!flags.success) {
  console.error(z.prettifyError(flags.error));
  process.exit(2);
}

const figures = await runBench(
  { seed: values.seed, walletsPerRow: flags.data.wallets },
  flags.data.without,
);
const json = JSON.stringify(figures, null, 2);
if (values.write) writeFileSync(FIGURES_FILE, `${json}\n`);
console.log(values.json ? json : formatFigures(figures));

const faults = findFaults(figures);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length === 0 ? 0 : 1;

function formatFigures({
  walletsPerRow,
  rows,
  ceilings,
  invariants,
  ...farms
}: BenchFigures): string {
  const line = (first: string, cells: readonly string[]) =>
    (
      first.padEnd(WALLET_WIDTH) + cells.map((cell) => cell.padEnd(COLUMN_WIDTH)).join("")
    ).trimEnd();
  const failing = METHODS.map(
    (method) => `${rows.filter(({ misses }) => misses[method] > 0).length} of ${rows.length}`,
  );
  return [
    `${walletsPerRow} wallets a row. A ✗ marks a row in which some did not get what they must.`,
    "",
    line("A wallet that", ["must get", ...METHODS]),
    ...rows.map((row) =>
      line(row.wallet, [row.mustGet, ...METHODS.map((it) => gradesText(row, it))]),
    ),
    line("Rows failed", ["", ...failing]),
    "",
    ...ceilings.map(({ code, neededBy }) => `Without ${code}, these fail: ${neededBy.join(", ")}`),
    "",
    ...invariants.map(
      ({ statement, walletCount, brokenBy }) =>
        `${statement}: holds for ${walletCount - brokenBy.length} of ${walletCount}`,
    ),
    "",
    farmText("The cheapest A", farms.cheapestA),
    farmText("The quickest A", farms.quickestA),
  ].join("\n");
}

function gradesText({ grades, misses }: RowFigures, method: (typeof METHODS)[number]): string {
  const counts = GRADES.filter((grade) => grades[method][grade] > 0).map(
    (grade) => `${grades[method][grade]} ${grade}`,
  );
  return `${counts.join(", ")}${misses[method] > 0 ? " ✗" : ""}`;
}

function farmText(title: string, { days, actions, movedCents, costCents, how }: Farm): string {
  return `${title}: ${days} days, ${actions} actions, ${dollars(movedCents)} moved and ${dollars(costCents)} of gas. ${how}`;
}
