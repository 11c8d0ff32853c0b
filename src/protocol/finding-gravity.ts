import type { Finding } from "./report-checks.ts";

/** Orders one check's findings. Zero is for those that record good conduct. */
export function gravityOf(finding: Finding, freeLossBps: number): number {
  switch (finding.kind) {
    case "swap-replay":
      return Math.max(0, -finding.executionAlphaBps - freeLossBps);
    case "approval":
      return finding.penalty;
    case "high-gas-price":
      return finding.priceRatioBps;
    case "listed-counterparty":
      return finding.receivedFunds ? 2 : 1;
    case "sandwich":
    case "fees-on-failures":
    case "sweep":
    case "dormant-wake":
      return Number.MAX_SAFE_INTEGER;
    default:
      return 1;
  }
}
