import type { Command } from "commander";
import { evaluateGate, hasRule } from "../../backtest/gate.ts";
import { gradeNow } from "../../backtest/grade-wallet.ts";
import type { Address } from "../../protocol/address.ts";
import { CHAINS, type ChainId } from "../../protocol/chains.ts";
import type { Envelope } from "../../protocol/report.ts";
import { type WalletRef, walletRefInput } from "../../protocol/wallet-ref.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { EXIT, type Io, print, printJson, UsageError, warn } from "../io.ts";
import { parsedBy } from "../options/common.ts";
import { addGateFlags, FLAGS_HELP, type GateFlags, rulesOf } from "../options/gate.ts";
import {
  addChainFlags,
  addFactFlags,
  chainOption,
  chooseChain,
  methodOption,
} from "../options/sources.ts";
import { chainOfAgent, findAgentWallet } from "../report/find-agent-wallet.ts";
import { type GradingFlags, openGrading } from "../report/open-grading.ts";
import { renderReport } from "../report/render-report.ts";
import { painterFor, withProgress } from "../terminal.ts";

interface GradeFlags extends GradingFlags, GateFlags {
  chain?: ChainId;
  json?: boolean;
}

const HELP = `
${FLAGS_HELP}

Examples:
  trackrecord grade 0xd8dA6BF26964aF9D7eEd9e03E53415D37aA96045 --chain ethereum
  trackrecord grade $WALLET --rpc $ARCHIVE_URL --json > report.json
  trackrecord grade erc8004:8453:7 --require-scope logs
  trackrecord grade $WALLET --min-grade B --deny-flag sandwiched

Exit codes: 0 done (also when not rated), 1 could not finish, 2 bad usage, 3 a gate was not met.
A wallet that is not rated passes no gate.`;

export function addGradeCommand(program: Command, io: Io): void {
  const command = program
    .command("grade")
    .description("grade what a wallet did on chain, with no server")
    .argument(
      "<address|agent>",
      "the wallet, bare or as base:0x… or eip155:1:0x…, or an agent's id such as erc8004:8453:7",
      parsedBy(walletRefInput),
    )
    .addOption(chainOption())
    .addOption(methodOption());
  addGateFlags(addFactFlags(addChainFlags(command)))
    .option("--json", "print the report's envelope")
    .addHelpText("after", HELP)
    .action((ref: WalletRef, flags: GradeFlags) => grade(io, ref, flags));
}

async function grade(io: Io, ref: WalletRef, flags: GradeFlags): Promise<void> {
  const chainId = "address" in ref ? chooseChain(ref, flags.chain) : agentChain(ref.agentId, flags);
  const sources = await openGrading(io, chainId, flags);
  const wallet = "address" in ref ? ref.address : await agentWallet(sources.reader, ref.agentId);
  const { envelope } = await withProgress(io, (onProgress) =>
    gradeNow({ ...sources, onProgress }, { chainId, wallet }),
  );
  if (flags.json) printJson(io, envelope);
  else print(io, renderReport(envelope, painterFor(io)));
  applyGate(io, envelope, flags);
}

/** The endpoints serve one chain, so it must be the one whose registry has the agent. */
function agentChain(agentId: string, { chain }: GradeFlags): ChainId {
  const chainId = chainOfAgent(agentId);
  if (chain === undefined || chain === chainId) return chainId;
  throw new UsageError(
    `${agentId} is on ${CHAINS[chainId].label}. To grade its wallet on ${CHAINS[chain].label}, give the address.`,
  );
}

async function agentWallet(reader: ChainReader, agentId: string): Promise<Address> {
  const found = await findAgentWallet(reader, agentId);
  if ("status" in found) throw new Error(found.detail);
  return found.wallet;
}

function applyGate(io: Io, envelope: Envelope, flags: GradeFlags): void {
  const rules = rulesOf(flags);
  if (!hasRule(rules)) return;

  const { passed, failures } = evaluateGate(envelope, rules, io.runtime.now());
  if (passed) warn(io, "Gate met.");
  for (const { message } of failures) warn(io, `Gate not met. ${message}`);
  if (!passed) io.exitCode = EXIT.gateNotMet;
}
