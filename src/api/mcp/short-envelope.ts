import { summariseGrade } from "../../protocol/lookup.ts";
import type { Envelope, Report } from "../../protocol/report.ts";
import { CHECK_NAMES } from "../../protocol/report-checks.ts";

const FINDINGS_SHOWN = 2;

const NOTICE =
  "This is a summary, which does not hash to reportHash. Ask with full: true for all the evidence.";

/** An envelope cut to the few kilobytes that decide the grade. Kept fields keep their paths. */
export function shortEnvelope<Full extends Envelope>(envelope: Full) {
  const {
    report,
    advice,
    window,
    lists: _lists,
    l1Fees: _l1Fees,
    rpcCost: _rpcCost,
    anchor,
    ...rest
  } = envelope;
  const { accountType, scope } = summariseGrade(envelope);
  const { methodVersion, chainId, wallet, account, delegate, txCount, actionCounts } = report;
  const { score, grade, reason, uncappedScore, caps, ceilings, flags, coverage } = report;
  return {
    shortened: NOTICE,
    ...rest,
    window: { fromTime: window.fromTime, toTime: window.toTime },
    anchor: anchor && { root: anchor.root, uid: anchor.uid },
    report: {
      methodVersion,
      chainId,
      wallet,
      account,
      accountType,
      delegate,
      scope,
      txCount,
      actionCounts,
      score,
      grade,
      reason,
      uncappedScore,
      caps,
      ceilings,
      flags,
      checks: shortChecks(report),
      results: report.results && { ...report.results, netFlows: undefined },
      coverage,
    },
    advice: advice?.map(({ calls, ...step }) => ({ ...step, callCount: calls.length })),
  };
}

function shortChecks({ checks }: Report) {
  const entries = CHECK_NAMES.map((name) => {
    const { score, reason, findings } = checks[name];
    const shown = findings.slice(0, FINDINGS_SHOWN).map((finding) => {
      // Every action that tr-1.0 reads is a transaction, and its findings do not say so.
      const { kind, summary, time, actionKind = "transaction" } = finding;
      return { kind, summary, time, actionKind };
    });
    return [name, { score, reason, findingCount: findings.length, findings: shown }];
  });
  return Object.fromEntries(entries);
}
