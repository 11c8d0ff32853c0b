import type { WalletShape } from "./wallet-shapes.ts";

/** The most that each figure may be. Ratios are to the baseline. */
export const TARGETS = {
  limitedTimeRatio: 1.1,
  lookUpCallRatio: 0.25,
  lookUpByteRatio: 0.1,
  regradeCalls: 100,
  liveHeapMegabytes: 64,
};

export function probeTargets({ isScheduled }: WalletShape) {
  return isScheduled ? { ratio: 0.5, rounds: 150 } : { ratio: 1.05, rounds: 60 };
}
