import { formatEther, getAddress } from "viem/utils";
import { CAPS, GRADE_FLOORS, WEIGHTS } from "../../backtest/methods/tr-1.0/constants.ts";
import { counted } from "../../core/text.ts";
import { CHAINS } from "../../protocol/chains.ts";
import { type Envelope, FLAG_MEANINGS, type Flag, type Report } from "../../protocol/report.ts";
import { CHECK_NAMES, type CheckName } from "../../protocol/report-checks.ts";
import { renderFindings } from "./render-findings.ts";
import { type Paint, type Tone, wrap } from "./style.ts";

const BAR_CELLS = 10;
const REASON_COLUMN = 40;

export function renderReport(envelope: Envelope, paint: Paint): string {
  const { report } = envelope;
  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [paint("bold", title), ...lines];
  const bullets = (texts: readonly string[]) => texts.map((text) => `  - ${wrap(text, 4)}`);
  const checks = report.score === null ? [] : CHECK_NAMES;
  return [
    heading(envelope, paint),
    verdict(report, paint),
    section(
      "Flags",
      report.flags.flatMap((flag) => flagLines(flag, paint)),
    ),
    section(
      "Checks",
      checks.map((name) => checkLine(name, report, paint)),
    ),
    section("Findings", renderFindings(report.checks, paint)),
    section("Coverage", bullets(report.coverage.notes)),
    section(
      "Limits",
      bullets(report.limits).map((line) => paint("dim", line)),
    ),
    footer(envelope),
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function heading({ report, window, network }: Envelope, paint: Paint): string[] {
  const local = network === "local" ? paint("yellow", " (local chain, not mainnet)") : "";
  const delegated = report.account === "delegated" ? ", EIP-7702 account" : "";
  const days = `${window.fromTime.slice(0, 10)} to ${window.toTime.slice(0, 10)}`;
  return [
    `${paint("bold", getAddress(report.wallet))} on ${CHAINS[report.chainId].label}${local}`,
    `${counted(report.txCount, "transaction")} sent, ${days}, blocks ${window.fromBlock} to ${window.toBlock}${delegated}`,
  ];
}

function verdict({ grade, score, reason, coverage }: Report, paint: Paint): string[] {
  if (score === null) return [`  ${paint("bold", "Grade NR")}`, `  ${reason}`];
  const thin = coverage.thinEvidence ? paint("yellow", " (thin evidence)") : "";
  const headline = paint("bold", paint(toneOf(score), `Grade ${grade}   ${score}/100`));
  return [`  ${headline}   coverage ${coverage.weightMeasured}/100${thin}`, `  ${reason}`];
}

function flagLines(flag: Flag, paint: Paint): string[] {
  const cap = flag in CAPS ? ` (caps the score at ${CAPS[flag]})` : "";
  return [`  ${paint("red", flag)}${cap}`, `    ${wrap(FLAG_MEANINGS[flag], 4)}`];
}

function checkLine(name: CheckName, report: Report, paint: Paint): string {
  const { score, reason } = report.checks[name];
  const filled = Math.floor(((score ?? 0) * BAR_CELLS) / 100);
  const bar = `${"█".repeat(filled)}${"░".repeat(BAR_CELLS - filled)}`;
  const meter =
    score === null
      ? paint("dim", `${" ".repeat(BAR_CELLS)} n/a`)
      : paint(toneOf(score), `${bar} ${String(score).padStart(3)}`);
  const weight = paint("dim", ` ×${WEIGHTS[name]}%`);
  return `  ${name.padEnd(16)}${meter}${weight}   ${wrap(reason, REASON_COLUMN)}`;
}

function toneOf(score: number): Tone {
  if (score >= GRADE_FLOORS.B) return "green";
  return score >= GRADE_FLOORS.D ? "yellow" : "red";
}

function footer({ reportHash, report, lists, l1Fees, rpcCost }: Envelope): string[] {
  const names = lists.map(
    ({ name, addressCount }) => `${name} (${counted(addressCount, "address", "addresses")})`,
  );
  return [
    `Report   ${reportHash} (method ${report.methodVersion})`,
    `Lists    ${wrap(names.join(", ") || "none", 9)}`,
    ...(l1Fees ? [`L1 fees  ${formatEther(BigInt(l1Fees.totalWei))} ETH, not scored`] : []),
    `Cost     ${counted(rpcCost.calls, "RPC call")} in ${counted(rpcCost.httpRequests, "request")}, ${(rpcCost.bytes / 1e6).toFixed(1)} MB`,
  ];
}
