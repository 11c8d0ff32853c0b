import type { Command } from "commander";
import * as z from "zod";
import { gradeNow } from "../../backtest/grade-wallet.ts";
import { type AddressInput, addressInput } from "../../protocol/address.ts";
import type { ChainId } from "../../protocol/chains.ts";
import { evaluateGate } from "../../protocol/gate.ts";
import {
  type Envelope,
  FLAGS,
  type Flag,
  LETTER_GRADES,
  type LetterGrade,
} from "../../protocol/report.ts";
import { EXIT, type Io, print, printJson, warn } from "../io.ts";
import { parsedBy } from "../options/parsers.ts";
import {
  addChainFlags,
  addFactFlags,
  chainOption,
  chooseChain,
  methodOption,
} from "../options/sources.ts";
import { withProgress } from "../progress.ts";
import { type GradingFlags, openGrading } from "../report/open-grading.ts";
import { renderReport } from "../report/render-report.ts";
import { painterFor } from "../report/style.ts";

interface GradeFlags extends GradingFlags {
  chain?: ChainId;
  json?: boolean;
  minGrade?: LetterGrade;
  minCoverage?: number;
  denyFlag?: Flag[];
}

const parseGrade = parsedBy(
  z.string().trim().toUpperCase().pipe(z.enum(LETTER_GRADES, "Give A, B, C, D or F.")),
);
const parseCoverage = parsedBy(
  z
    .string()
    .trim()
    .regex(/^(\d{1,2}|100)$/, "Give a whole number from 0 to 100.")
    .transform(Number),
);
const parseFlag = parsedBy(
  z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(FLAGS, `The flags are ${FLAGS.join(", ")}.`)),
);

const HELP = `
Flags that --deny-flag takes:
${FLAGS.map((flag) => `  ${flag}`).join("\n")}

Examples:
  trackrecord grade 0xd8dA6BF26964aF9D7eEd9e03E53415D37aA96045 --chain ethereum
  trackrecord grade $WALLET --rpc $ARCHIVE_URL --json > report.json
  trackrecord grade $WALLET --min-grade B --min-coverage 70 --deny-flag sudden-pattern-shift

Exit codes: 0 done (also when not rated), 1 could not finish, 2 bad usage, 3 a gate was not met.
A wallet that is not rated passes no gate.`;

export function addGradeCommand(program: Command, io: Io): void {
  const command = program
    .command("grade")
    .description("grade what a wallet did on chain, with no server")
    .argument(
      "<address>",
      "the wallet, bare or as base:0x… or eip155:1:0x…",
      parsedBy(addressInput),
    )
    .addOption(chainOption())
    .addOption(methodOption());
  addFactFlags(addChainFlags(command))
    .option("--json", "print the report's envelope")
    .option("--min-grade <grade>", "gate: the worst grade that passes", parseGrade)
    .option("--min-coverage <weight>", "gate: the least measured weight, of 100", parseCoverage)
    .option(
      "--deny-flag <flag>",
      "gate: a flag that must be absent (repeatable)",
      (text, earlier: Flag[] | undefined) => [
        ...(earlier ?? []),
        ...text.split(",").map(parseFlag),
      ],
    )
    .addHelpText("after", HELP)
    .action((address: AddressInput, flags: GradeFlags) => grade(io, address, flags));
}

async function grade(io: Io, input: AddressInput, flags: GradeFlags): Promise<void> {
  const chainId = chooseChain(input, flags.chain);
  const sources = await openGrading(io, chainId, flags);
  const { envelope } = await withProgress(io, (onProgress) =>
    gradeNow({ ...sources, onProgress }, { chainId, wallet: input.address }),
  );
  if (flags.json) printJson(io, envelope);
  else print(io, renderReport(envelope, painterFor(io)));
  applyGate(io, envelope, flags);
}

function applyGate(io: Io, envelope: Envelope, flags: GradeFlags): void {
  const rules = {
    minGrade: flags.minGrade,
    minCoverage: flags.minCoverage,
    denyFlags: flags.denyFlag,
  };
  if (Object.values(rules).every((rule) => rule === undefined)) return;

  const { passed, failures } = evaluateGate(envelope, rules, io.runtime.now());
  if (passed) warn(io, "Gate met.");
  for (const { message } of failures) warn(io, `Gate not met. ${message}`);
  if (!passed) io.exitCode = EXIT.gateNotMet;
}
