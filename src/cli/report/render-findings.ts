import { getAddress } from "viem/utils";
import { SWAPS } from "../../backtest/methods/tr-1.0/constants.ts";
import { counted } from "../../core/text.ts";
import { gravityOf } from "../../protocol/finding-gravity.ts";
import { CHECK_NAMES, type Checks, type Finding } from "../../protocol/report-checks.ts";
import type { Paint } from "./style.ts";

const FINDINGS_SHOWN = 3;
const HASHES_SHOWN = 3;

const gravity = (finding: Finding) => gravityOf(finding, SWAPS.fullScoreLossBps);

/** The gravest findings of each check, with their evidence. `--json` has them all. */
export function renderFindings(checks: Checks, paint: Paint): string[] {
  return CHECK_NAMES.flatMap((name) => {
    const findings: Finding[] = checks[name].findings;
    const notable = findings.filter((finding) => gravity(finding) > 0);
    const shown = notable.toSorted((a, b) => gravity(b) - gravity(a)).slice(0, FINDINGS_SHOWN);
    const rest = notable.length - shown.length;
    return [
      ...shown.flatMap((finding) => [
        `  ${name.padEnd(16)}${finding.summary}`,
        ...details(finding).map((line) => `${" ".repeat(18)}${paint("dim", line)}`),
      ]),
      ...(rest > 0 ? [`  ${name.padEnd(16)}… and ${rest} more, all in --json.`] : []),
    ];
  });
}

function details(finding: Finding): string[] {
  const total = "evidenceCount" in finding ? finding.evidenceCount : finding.txHashes.length;
  const hashes = finding.txHashes.slice(0, total > HASHES_SHOWN ? 1 : HASHES_SHOWN);
  const labels = finding.kind === "sandwich" ? ["before", "swap", "after"] : [];
  return [
    ...parties(finding),
    ...("lists" in finding && finding.lists.length > 0
      ? [`list    ${finding.lists.join(", ")}`]
      : []),
    ...hashes.map((hash, index) => `${(labels[index] ?? "tx").padEnd(8)}${hash}`),
    ...(total > hashes.length ? [`        and ${counted(total - hashes.length, "other")}`] : []),
  ];
}

function parties(finding: Finding): string[] {
  switch (finding.kind) {
    case "approval":
      return [`token   ${getAddress(finding.token)}`, `spender ${getAddress(finding.spender)}`];
    case "listed-counterparty":
      return [`address ${getAddress(finding.address)}`];
    case "sandwich":
      return [`sender  ${getAddress(finding.sender)}`];
    default:
      return [];
  }
}
