import { type Command, Option } from "commander";
import { regrade } from "../../backtest/verify/regrade.ts";
import {
  type VerifierSources,
  verifyHash,
  verifyReport,
} from "../../backtest/verify/verify-report.ts";
import { EXIT, type Io, print, printJson } from "../io.ts";
import {
  addChainFlags,
  addFactFlags,
  type ChainFlags,
  type FactFlags,
} from "../options/sources.ts";
import { withProgress } from "../progress.ts";
import {
  type AttestationFlags,
  addAttestationFlags,
  checkAttestation,
} from "../report/check-attestation.ts";
import { loadClaim } from "../report/load-claim.ts";
import { openGrading } from "../report/open-grading.ts";
import { renderVerification } from "../report/render-verification.ts";
import { painterFor } from "../report/style.ts";

interface VerifyFlags extends ChainFlags, FactFlags, AttestationFlags {
  offline?: boolean;
  json?: boolean;
}

const HELP = `
Examples:
  trackrecord verify report report.json --rpc $ARCHIVE_URL
  trackrecord verify report $SERVER/v1/wallets/base/$WALLET --attester $OPERATOR
  trackrecord verify report report.json --offline

Exit codes: 0 verified, 1 did not verify or could not finish, 2 bad usage.`;

export function addVerifyReportCommand(verify: Command, io: Io): void {
  const command = verify
    .command("report")
    .description("recompute a report from the chain, and check its hash and attestation")
    .argument("<file|url>", "a report envelope, from `grade --json` or a server");
  addAttestationFlags(addFactFlags(addChainFlags(command)))
    .addOption(new Option("--offline", "check the hash alone").conflicts("attester"))
    .option("--json", "print the outcome as JSON")
    .addHelpText("after", HELP)
    .action((location: string, flags: VerifyFlags) => run(io, location, flags));
}

async function run(io: Io, location: string, flags: VerifyFlags): Promise<void> {
  const claim = await loadClaim(io, location);
  const verification = flags.offline
    ? verifyHash(claim)
    : await verifyReport(sourcesFor(io, flags), claim);
  if (flags.json) printJson(io, verification);
  else print(io, renderVerification(verification, painterFor(io)));
  if (!verification.ok) io.exitCode = EXIT.failed;
}

function sourcesFor(io: Io, flags: VerifyFlags): VerifierSources {
  return {
    async regrade(envelope) {
      const sources = await openGrading(io, envelope.report.chainId, flags);
      return withProgress(io, (onProgress) => regrade({ ...sources, onProgress }, envelope));
    },
    checkAttestation: (envelope) => checkAttestation(io, envelope, flags),
  };
}
