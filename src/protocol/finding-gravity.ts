import type { Finding } from "./report-checks.ts";

/** Orders one check's findings. Zero is for those that record good conduct. */
export function gravityOf(finding: Finding, freeLossBps: number): number {
  switch (finding.kind) {
    case "swap-replay":
      return Math.max(0, (finding.lossBps ?? -finding.executionAlphaBps) - freeLossBps);
    case "approval":
      return finding.charge ?? finding.penalty;
    case "high-gas-price":
      return finding.priceRatioBps;
    case "listed-counterparty":
      if (finding.role === "wallet" || finding.role === "delegate") return 3;
      return finding.receivedFunds ? 2 : 1;
    case "sandwich":
    case "fees-on-failures":
    case "sweep":
    case "balance-swept":
    case "dormant-wake":
      return Number.MAX_SAFE_INTEGER;
    default:
      return 1;
  }
}
