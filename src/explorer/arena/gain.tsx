import { WHOLE_BOOK_BPS } from "../../protocol/arena/limits.ts";
import type { Season } from "../../protocol/arena/season.ts";
import { signedPercent } from "../format.ts";

export function bpsOfCapital(cents: number, { capitalCents }: Season): number {
  return (cents * WHOLE_BOOK_BPS) / capitalCents;
}

export function Gain({ bps }: { bps: number }) {
  const tone = ["toned bad", undefined, "toned good"][Math.sign(Math.round(bps)) + 1];
  return <span class={tone}>{signedPercent(bps)}</span>;
}
