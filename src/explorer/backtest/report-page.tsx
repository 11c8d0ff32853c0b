import { WEIGHTS } from "../../backtest/methods/tr-1.0/constants.ts";
import { CHAINS } from "../../protocol/chains.ts";
import type { Envelope, Report } from "../../protocol/report.ts";
import { CHECK_NAMES } from "../../protocol/report-checks.ts";
import { Bar } from "../charts/bar.tsx";
import { capitalise, day } from "../format.ts";
import { Card, Notice } from "../parts/blocks.tsx";
import { Heading, Page } from "../parts/page.tsx";
import { FullAddress } from "../parts/text.tsx";
import { paths } from "../paths.ts";
import { Findings } from "./findings.tsx";
import { scoreClass } from "./grade.tsx";
import { Activity, SwapAlpha } from "./plots.tsx";
import { Freshness, Limits, Verification } from "./report-cards.tsx";
import { Verdict } from "./verdict.tsx";

/** One report, by its hash. The page stays when the wallet is graded again. */
export function ReportPage({ envelope, isCurrent }: { envelope: Envelope; isCurrent: boolean }) {
  const { chainId, wallet } = envelope.report;
  const title = `Report of ${day(envelope.generatedAt)}`;
  const walletPath = paths.wallet({ chainId, address: wallet });
  return (
    <Page title={title} section="Backtest">
      <Heading above={`Wallet on ${CHAINS[chainId].label}`} title={title}>
        <p>
          <a href={walletPath}>
            <FullAddress address={wallet} />
          </a>
        </p>
      </Heading>
      {!isCurrent && (
        <Notice tone="warn">
          <strong>A newer report has replaced this one.</strong>{" "}
          <a href={walletPath}>See the current report</a>
        </Notice>
      )}
      <Verdict envelope={{ ...envelope, stale: isCurrent && envelope.stale }} />
      <div class="columns">
        <div class="stack">
          <ReportBody envelope={envelope} />
          <Limits envelope={envelope} />
        </div>
        <aside class="stack">
          <Freshness envelope={envelope} />
          <Verification envelope={envelope} />
        </aside>
      </div>
    </Page>
  );
}

export function ReportBody({ envelope }: { envelope: Envelope }) {
  if (envelope.report.score === null) return <Activity envelope={envelope} />;
  return (
    <>
      <Checks report={envelope.report} />
      <SwapAlpha report={envelope.report} />
      <Findings envelope={envelope} />
      <Activity envelope={envelope} />
    </>
  );
}

function Checks({ report }: { report: Report }) {
  return (
    <Card title="Six checks" aside={<a href="/method#backtest">How each is scored</a>}>
      <ul class="checks">
        {CHECK_NAMES.map((name) => {
          const { score, reason } = report.checks[name];
          return (
            <li class={scoreClass(score)}>
              <h3>
                {capitalise(name)} <span class="note">weight {WEIGHTS[name]}%</span>
              </h3>
              <Bar share={(score ?? 0) / 100} />
              <span class="number">{score ?? "n/a"}</span>
              <p class="reason">{reason}</p>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
