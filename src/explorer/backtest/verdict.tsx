import { CAPS } from "../../backtest/methods/tr-1.0/constants.ts";
import { counted } from "../../core/text.ts";
import { type Envelope, FLAG_MEANINGS, type Report } from "../../protocol/report.ts";
import { CHECK_NAMES } from "../../protocol/report-checks.ts";
import { Bar } from "../charts/bar.tsx";
import { capitalise, dayAndTime } from "../format.ts";
import { Notice, Tag } from "../parts/blocks.tsx";
import { FLAG_LABELS, gradeClass } from "./grade.tsx";

export function Verdict({ envelope }: { envelope: Envelope }) {
  const { report, stale, checkedAt, earlierFlags = [] } = envelope;
  const pastFlags = earlierFlags.filter((flag) => !report.flags.includes(flag));
  return (
    <section class="card" aria-label="Grade">
      <div class="verdict">
        <p class={`letter ${gradeClass(report.grade)}`}>{report.grade}</p>
        <div>
          <p class="score">
            {report.score ?? "Not rated"}
            {report.score !== null && <span class="muted"> / 100</span>}
          </p>
          <p class="muted">{capitalise(report.reason.replace(/^Not rated: /, ""))}</p>
        </div>
        {report.score !== null && <Measured report={report} />}
      </div>
      {report.flags.map((flag) => (
        <Notice tone="bad">
          <strong>{FLAG_LABELS[flag]}.</strong> {FLAG_MEANINGS[flag]}
          {report.caps.includes(flag) && ` It caps the score at ${CAPS[flag]}.`}
        </Notice>
      ))}
      {pastFlags.length > 0 && (
        <Notice tone="warn">
          <strong>Flagged in earlier reports:</strong>{" "}
          {pastFlags.map((flag) => FLAG_LABELS[flag].toLowerCase()).join(", ")}.
        </Notice>
      )}
      {stale && (
        <Notice tone="warn">
          <strong>Stale.</strong> This was last checked on {dayAndTime(checkedAt)}. The wallet may
          have acted since.
        </Notice>
      )}
    </section>
  );
}

function Measured({ report: { coverage, checks, txCount } }: { report: Report }) {
  const scored = CHECK_NAMES.filter((name) => checks[name].score !== null);
  return (
    <div class={coverage.thinEvidence ? "measured warn" : "measured info"}>
      <p>
        <strong>{coverage.weightMeasured}% measured</strong>{" "}
        {coverage.thinEvidence && <Tag tone="warn">Thin evidence</Tag>}
      </p>
      <Bar share={coverage.weightMeasured / 100} />
      <p class="note">
        {scored.length} of {CHECK_NAMES.length} checks, on {counted(txCount, "transaction")}
      </p>
    </div>
  );
}
