import type { Command } from "commander";
import { getAddress } from "viem/utils";
import { receiptOf } from "../../attestation/eas.ts";
import { type ChainAttestation, readAttestation } from "../../attestation/read-attestations.ts";
import { reportFields } from "../../attestation/statements.ts";
import type { Step, Verifiable } from "../../backtest/verify/verify-report.ts";
import { findDifferences } from "../../core/differences.ts";
import { isoTime } from "../../core/time.ts";
import { type AddressInput, addressInput } from "../../protocol/address.ts";
import { SEPOLIA } from "../../protocol/chains.ts";
import type { ReportAttestation } from "../../protocol/report.ts";
import { DEFAULT_RPC_URLS } from "../../rpc/endpoint.ts";
import type { Io } from "../io.ts";
import { isLocalChain, openEndpoints } from "../open-chain.ts";
import { parsedBy, repeatable } from "../options/parsers.ts";
import { type ChainFlags, endpointsOption } from "../options/sources.ts";

export interface AttestationFlags {
  attestationRpc?: string[];
  attester?: AddressInput[];
}

export function addAttestationFlags(command: Command): Command {
  return command
    .addOption(
      endpointsOption("--attestation-rpc", "a Sepolia endpoint, in place of the public ones"),
    )
    .option(
      "--attester <address>",
      "require an attestation by this address (repeatable)",
      repeatable(parsedBy(addressInput)),
    );
}

const failed = (detail: string): Step => ({ status: "failed", detail });

/** Anyone can attest anything, so an attestation is worth what its attester is. */
export async function checkAttestation(
  io: Io,
  envelope: Verifiable,
  flags: AttestationFlags & ChainFlags,
): Promise<Step> {
  const trusted = flags.attester?.map(({ address }) => address);
  const unchecked = (detail: string): Step => ({ status: trusted ? "failed" : "skipped", detail });
  const claimed = envelope.attestation;
  if (!claimed) return unchecked("The envelope names no attestation.");
  if (claimed.chainId !== SEPOLIA) return failed("attestation.chainId is not Sepolia's.");
  if (flags.attestationRpc === undefined && flags.rpc && isLocalChain(flags.rpc)) {
    return unchecked("Not checked: with a local --rpc, give --attestation-rpc too.");
  }

  const urls = flags.attestationRpc ?? DEFAULT_RPC_URLS[SEPOLIA];
  const reader = openEndpoints(io, SEPOLIA, urls, "--attestation-rpc");
  const found = await readAttestation(reader, claimed.uid);
  if (found === null) return failed("EAS on Sepolia has no attestation with this attestation.uid.");
  const mismatch = findMismatch(envelope, claimed, found);
  if (mismatch !== undefined) return failed(mismatch);

  const receipt = await reader.read(receiptOf(claimed.txHash));
  if (!receipt?.uids.includes(claimed.uid)) {
    return failed("attestation.txHash did not make it, or the endpoint has pruned that receipt.");
  }
  const made = `Attested at ${isoTime(found.minedAtMs)} by ${getAddress(found.attester)}`;
  if (trusted === undefined) {
    return { status: "passed", detail: `${made}. Give --attester to require one that you trust.` };
  }
  return trusted.includes(found.attester)
    ? { status: "passed", detail: `${made}, which you trust.` }
    : failed(`${made}, which is not an --attester that you gave.`);
}

function findMismatch(
  { report, reportHash }: Verifiable,
  claimed: ReportAttestation,
  found: ChainAttestation,
): string | undefined {
  if (found.revokedAtMs !== null) return `It was revoked at ${isoTime(found.revokedAtMs)}.`;
  if (found.report === null) return "What attestation.uid names is not a report's attestation.";
  const { score } = report;
  if (score === null) return "The report has no score, and only scored ones are attested.";

  // The agent's id is outside the hash, so there is nothing to hold it against.
  const expected = reportFields({ ...report, score }, reportHash, found.report.ktId);
  const differences = [
    ...findDifferences("attestation", expected, found.report),
    ...findDifferences("attestation.recipient", report.wallet, found.recipient),
    ...findDifferences("attestation.attester", claimed.attester, found.attester),
    ...findDifferences("attestation.schemaUid", claimed.schemaUid, found.schemaUid),
  ];
  const clauses = differences.map(
    ({ field, reported, recomputed }) => `${field} is ${recomputed} on chain, not ${reported}`,
  );
  return clauses.length === 0 ? undefined : `${clauses.join("; ")}.`;
}
