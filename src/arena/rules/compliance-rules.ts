import type { ComplianceRules } from "../../protocol/arena/compliance.ts";
import type { Manifest } from "../../protocol/arena/manifest.ts";
import type { Close } from "../../protocol/arena/universe.ts";

export function suspendedIn(closes: readonly Close[]): string[] {
  return closes.filter(({ status }) => status === "suspended").map((close) => close.instrumentId);
}

export function complianceRules(manifest: Manifest, suspended: readonly string[]): ComplianceRules {
  const universe = manifest.universe.map(({ instrumentId }) => ({
    instrumentId,
    suspended: suspended.includes(instrumentId),
  }));
  return { ...manifest, universe };
}
