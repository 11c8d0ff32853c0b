import type { Check } from "../../arena/verify/findings.ts";
import type { SeasonVerification } from "../../arena/verify/verify-season.ts";
import { inertText } from "../../core/text.ts";
import { type Paint, type Tone, wrap } from "../terminal.ts";

const FINDINGS_SHOWN = 8;
const DETAIL_COLUMN = 24;

const STATUS_TONES: Record<Check["status"], Tone> = {
  passed: "green",
  unproven: "yellow",
  failed: "red",
  skipped: "dim",
};

/** Every value here may come from a stranger's file, so none reaches the terminal as it is. */
export function renderChecks(verification: SeasonVerification, paint: Paint): string {
  const { season, checks } = verification;
  const title = season && [
    `${paint("bold", "Season")} ${inertText(season.id)}, through position ${season.position}`,
    `  manifestHash ${season.manifestHash}`,
    `  arenaKey     ${season.arenaKey}`,
    "",
  ];
  const lines = Object.entries(checks).flatMap(([name, check]) => {
    const status = paint(STATUS_TONES[check.status], check.status.padEnd(9));
    return describe(check).map((text, index) => {
      const label = index === 0 ? `  ${name.padEnd(13)}${status}` : " ".repeat(DETAIL_COLUMN);
      return label + wrap(inertText(text), DETAIL_COLUMN);
    });
  });
  const [tone, conclusion] = conclude(verification);
  return [...(title ?? []), ...lines, "", paint(tone, wrap(conclusion, 0))].join("\n");
}

function describe({ status, detail, faults, gaps, unlisted }: Check): string[] {
  const findings = [...faults, ...gaps];
  const shown = findings.slice(0, FINDINGS_SHOWN);
  const rest = findings.length - shown.length + unlisted;
  return [
    ...(status === "failed" ? [] : [detail]),
    ...shown,
    ...(rest > 0 ? [`… and ${rest} more. --json lists up to 100.`] : []),
  ];
}

function conclude({ ok, checks }: SeasonVerification): [Tone, string] {
  if (!ok) return ["red", "Verification failed."];
  const caveats = [
    checks.chain.status === "skipped" && "Give --rpc to check its closes against Base.",
    checks.heads.status === "skipped" && "Give --attestation-rpc to check its heads on Sepolia.",
    Object.values(checks).some(({ status }) => status === "unproven") &&
      "What is marked unproven could not be shown either way.",
  ].filter((caveat) => caveat !== false);
  if (caveats.length === 0)
    return ["green", "Verified: the season is what its log and the chains give."];
  return ["yellow", `Verified: the season follows from its log. ${caveats.join(" ")}`];
}
