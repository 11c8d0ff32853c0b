import type { Child } from "hono/jsx";
import { formatEther, formatGwei } from "viem/utils";
import { SWAPS } from "../../backtest/methods/tr-1.0/constants.ts";
import type { Hex } from "../../core/hash.ts";
import { counted } from "../../core/text.ts";
import { withName } from "../../diff/contract-names.ts";
import type { Address } from "../../protocol/address.ts";
import { BASE, CHAINS } from "../../protocol/chains.ts";
import { gravityOf } from "../../protocol/finding-gravity.ts";
import type { Envelope } from "../../protocol/report.ts";
import { CHECK_NAMES, type CheckName, type Finding } from "../../protocol/report-checks.ts";
import { capitalise, day, figure } from "../format.ts";
import { Card, Empty, Facts } from "../parts/blocks.tsx";
import { Abridged, ShortAddress } from "../parts/text.tsx";
import { paths } from "../paths.ts";

const FINDINGS_SHOWN = 3;
const TRANSACTIONS_SHOWN = 3;
const SANDWICH_ROLES = ["Before", "Its swap", "After"];

const gravity = (finding: Finding) => gravityOf(finding, SWAPS.fullScoreLossBps);

export function Findings({ envelope }: { envelope: Envelope }) {
  const names = CHECK_NAMES.filter((name) => envelope.report.checks[name].findings.length > 0);
  return (
    <Card title="Findings" id="findings" note="The gravest first, each with its transactions.">
      {names.length === 0 && <Empty>No check found anything to report.</Empty>}
      {names.map((name) => (
        <CheckFindings envelope={envelope} name={name} />
      ))}
    </Card>
  );
}

function CheckFindings({ envelope, name }: { envelope: Envelope; name: CheckName }) {
  const check = envelope.report.checks[name];
  const findings = (check.findings as Finding[]).toSorted((a, b) => gravity(b) - gravity(a));
  const shown = findings.filter((finding) => gravity(finding) > 0).slice(0, FINDINGS_SHOWN);
  const rest = findings.slice(shown.length);
  const omitted = "findingsOmitted" in check ? check.findingsOmitted : 0;
  return (
    <div class="findings">
      <h3>{capitalise(name)}</h3>
      <FindingList envelope={envelope} findings={shown} />
      {rest.length > 0 && (
        <details>
          <summary>
            {shown.length > 0
              ? counted(rest.length, "more finding")
              : `${counted(rest.length, "finding")}, at no cost to the score`}
          </summary>
          <FindingList envelope={envelope} findings={rest} />
        </details>
      )}
      {omitted > 0 && (
        <p class="note">The report scores {figure(omitted)} milder ones without listing them.</p>
      )}
    </div>
  );
}

export function FindingList({ envelope, findings }: { envelope: Envelope; findings: Finding[] }) {
  if (findings.length === 0) return null;
  return (
    <ul>
      {findings.map((finding) => (
        <li class="finding">
          <p>{finding.summary}</p>
          <Facts look="inline-facts" rows={factsOf(finding, envelope)} />
          <Transactions envelope={envelope} finding={finding} />
        </li>
      ))}
    </ul>
  );
}

function factsOf(finding: Finding, envelope: Envelope): Record<string, Child> {
  const party = (address: Address) => <Party envelope={envelope} address={address} />;
  switch (finding.kind) {
    case "failed-transaction":
      return { Nonce: finding.nonce, To: finding.to && party(finding.to) };
    case "fees-on-failures":
      return { Fees: `${formatEther(BigInt(finding.feesWei))} ETH` };
    case "high-gas-price":
      return { Price: `${formatGwei(BigInt(finding.priceWei))} gwei` };
    case "swap-replay":
      return { On: day(finding.time), Sold: party(finding.tokenIn), For: party(finding.tokenOut) };
    case "sandwich":
      return { Sender: party(finding.sender), Pool: party(finding.pool) };
    case "approval":
      return {
        Token: party(finding.token),
        Spender: party(finding.spender),
        List: finding.lists.join(", "),
        "Points lost": finding.revoked ? finding.penalty / 2 : finding.penalty,
      };
    case "listed-counterparty":
      return { Address: party(finding.address), List: finding.lists.join(", ") };
    default:
      return {};
  }
}

function Party({ envelope, address }: { envelope: Envelope; address: Address }) {
  const { chainId } = envelope.report;
  const name = chainId === BASE ? withName(address).name : null;
  const label = <>{name ?? <ShortAddress address={address} />}</>;
  if (envelope.network === "local") return label;
  return <a href={`${CHAINS[chainId].explorerUrl}/address/${address}`}>{label}</a>;
}

function Transactions({ envelope, finding }: { envelope: Envelope; finding: Finding }) {
  const { txHashes, kind } = finding;
  const links = txHashes.map((txHash, index) => (
    <li>
      {kind === "sandwich" && <span class="muted">{SANDWICH_ROLES[index]} </span>}
      <a href={transactionUrl(envelope, txHash)}>
        <Abridged hex={txHash} />
      </a>
    </li>
  ));
  const rest = links.slice(TRANSACTIONS_SHOWN);
  const unlisted = "evidenceCount" in finding ? finding.evidenceCount - txHashes.length : 0;
  return (
    <>
      <ul class="transactions">{links.slice(0, TRANSACTIONS_SHOWN)}</ul>
      {rest.length > 0 && (
        <details>
          <summary>{counted(rest.length, "more transaction")}</summary>
          <ul class="transactions">{rest}</ul>
        </details>
      )}
      {unlisted > 0 && <p class="note">The report leaves out {figure(unlisted)} more.</p>}
    </>
  );
}

/** No block explorer knows a local chain's transactions, so those get a page of ours. */
export function transactionUrl({ network, report, reportHash }: Envelope, txHash: Hex): string {
  if (network === "local") return paths.evidence(reportHash, txHash);
  return `${CHAINS[report.chainId].explorerUrl}/tx/${txHash}`;
}
