import type { Command } from "commander";
import { renderDiff } from "../../diff/render-text.ts";
import { type AddressInput, addressInput } from "../../protocol/address.ts";
import { BASE } from "../../protocol/chains.ts";
import { checkLocally, type LocalFlags } from "../diff/check-locally.ts";
import { checkOnServer } from "../diff/check-on-server.ts";
import { EXIT, type Io, print, printJson, UsageError } from "../io.ts";
import { parsedBy } from "../options/parsers.ts";
import { serverOption } from "../options/server.ts";
import { addChainFlags, chooseChain } from "../options/sources.ts";

interface DiffFlags extends LocalFlags {
  server: string;
  local?: boolean;
  json?: boolean;
}

const HELP = `
The first check that finds 10 actions stores the address's baseline, for good. A server's baselines
are shared by all who use it. With --local, --rpc, --index or --baselines the chain is read in this
process, against baselines of your own.

Without an index, only sent transactions are read. Every later check reads the way that the baseline
did, so name an index from the first check on if the address may act in other ways.

Examples:
  trackrecord diff $WALLET --server https://trackrecord.example.com
  trackrecord diff $WALLET --rpc $ARCHIVE_URL --index public --json

Exit codes: 0 done (changes or none), 1 could not finish, 2 bad usage.`;

export function addDiffCommand(program: Command, io: Io): void {
  const command = program
    .command("diff")
    .description("show what has changed about an address on Base since its baseline")
    .argument("<address>", "any address, bare or as base:0x…", parsedBy(addressInput))
    .addOption(serverOption())
    .option("--local", "use no server")
    .option(
      "--baselines <dir>",
      "where to keep yours (default: ~/.local/share/trackrecord/baselines)",
    );
  addChainFlags(command)
    .option("--json", "print the result as the API gives it, with whole lists")
    .addHelpText("after", HELP)
    .action(async (input: AddressInput, flags: DiffFlags) => {
      chooseChain(input, BASE);
      const isLocal = Boolean(flags.local || flags.rpc || flags.index || flags.baselines);
      if (isLocal && command.getOptionValueSource("server") === "cli") {
        throw new UsageError(
          "--server cannot go with --local, --rpc, --index or --baselines. Choose one.",
        );
      }
      const diff = await (isLocal
        ? checkLocally(io, input.address, flags)
        : checkOnServer(io, input.address, flags.server));

      if (flags.json) printJson(io, diff);
      else print(io, renderDiff(diff));
      if (diff.state === "unavailable" || diff.state === "failed") io.exitCode = EXIT.failed;
    });
}
