import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FORMULAS } from "../../bench/ranking/formulas.ts";
import { findFaults, runBench } from "../../bench/ranking/run-bench.ts";
import published from "../../src/arena/ranking/bench-figures.json" with { type: "json" };
import { newFolder } from "../support/scratch.ts";
import { run } from "../support/shell.ts";

const brokenBy = ({ holds }) => holds.flatMap((held, index) => (held ? [] : [index + 1]));

test("with no package installed, it passes and measures the published figures", async () => {
  const cwd = newFolder();
  for (const path of ["bench/ranking", "src", "package.json"]) {
    cpSync(path, join(cwd, path), { recursive: true });
  }
  const outcome = await run(process.execPath, ["bench/ranking/main.ts", "--json"], { cwd });
  expect(outcome).toMatchObject({ exitCode: 0, stderr: "" });

  const figures = JSON.parse(outcome.stdout);
  expect(figures).toEqual(published);
  expect([figures.populations.length, figures.invariants.length]).toEqual([14, 9]);
  expect(figures.formulas.map((formula) => [formula.name, brokenBy(formula)])).toEqual([
    ["rk-1", []],
    ["ratio blend", [3, 5, 6, 9]],
    ["heavy penalty", [3, 4, 5, 8]],
  ]);
});

test("the invariants that both rejected formulas pass can fail too, and stop a release", () => {
  const [released] = FORMULAS;
  const figures = runBench([
    { name: "final value", isRejected: false, score: ({ bookCents }) => bookCents.at(-1) },
    { name: "upside down", isRejected: false, score: (marks) => -released.score(marks) },
    { ...released, isRejected: true },
  ]);
  expect(findFaults(figures)).toEqual(
    expect.arrayContaining([
      "final value breaks an invariant: Cash scores zero.",
      "final value breaks an invariant: The benchmark scores zero at any exposure.",
      "upside down breaks an invariant: Score rises with skill.",
      "rk-1 is rejected, yet passes every invariant.",
    ]),
  );
});
