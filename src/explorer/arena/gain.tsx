import { WHOLE_BOOK_BPS } from "../../protocol/arena/limits.ts";
import type { Season } from "../../protocol/arena/season.ts";
import { signedPercent } from "../format.ts";

export function bpsOfCapital(cents: number, { capitalCents }: Season): number {
  return (cents * WHOLE_BOOK_BPS) / capitalCents;
}

/** For a size that has no sign, such as a fall. */
export function shareOfCapital(cents: number, season: Season): string {
  return `${(bpsOfCapital(cents, season) / 100).toFixed(2)}%`;
}

export function Gain({ bps }: { bps: number }) {
  const tone = ["toned bad", undefined, "toned good"][Math.sign(Math.round(bps)) + 1];
  return <span class={tone}>{signedPercent(bps)}</span>;
}
