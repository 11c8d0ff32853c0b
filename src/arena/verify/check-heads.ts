import type { Hex } from "../../core/hash.ts";
import { counted } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import { closeMs } from "../rules/calendar.ts";
import type { Replay } from "./replay.ts";

/** A head that the manifest's attester has put on chain for this season. */
export interface MinedHead {
  uid: Hex;
  kind: string;
  session: string;
  position: number;
  head: Hex;
  minedAtMs: number;
}

/**
 * A conflicting head proves that there were two logs. A late or missing one may only be an outage,
 * but it looks just like a log that was written after the close, so it is a fault too.
 */
export function checkHeads(replay: Replay, mined: readonly MinedHead[]): void {
  const { findings, checkpoints, closedThrough } = replay;
  const unmatched = new Set(mined);
  let provenCount = 0;
  for (const { kind, session, position, head } of checkpoints) {
    const matches = mined.filter(
      (it) =>
        it.position === position && it.head === head && it.kind === kind && it.session === session,
    );
    for (const match of matches) unmatched.delete(match);
    const minedAtMs = Math.min(...matches.map((match) => match.minedAtMs));
    const subject = `the ${kind} head of ${session} (position ${position})`;
    if (matches.length === 0) {
      // Only a deadline's head must be attested by a set time. That of a freeze or a void may be
      // pending.
      const mayYetCome = kind !== "deadline" || session > closedThrough;
      if (mayYetCome) findings.gap("heads", `Pending: ${subject} is not attested yet.`);
      else findings.fault("heads", `Missing: ${subject} is not attested.`);
    } else if (kind === "deadline" && minedAtMs >= closeMs(session)) {
      findings.fault(
        "heads",
        `Late: ${subject} was mined at ${isoTime(minedAtMs)}, after its close.`,
      );
    } else {
      provenCount += 1;
    }
  }

  for (const { uid, kind, session, position, head } of unmatched) {
    const subject = `attestation ${uid}, of the ${kind} head of ${session} (position ${position})`;
    if (isNewerThanBundle(replay, { kind, session, position })) {
      findings.gap("heads", `Newer than this bundle: ${subject}.`);
    } else {
      findings.fault("heads", `Conflicting: ${subject}, says ${head}, which this log does not.`);
    }
  }
  const heads = counted(checkpoints.length, "head");
  findings.finish(
    "heads",
    `${provenCount} of ${heads} attested in time by ${replay.manifest.attester}.`,
  );
}

function isNewerThanBundle(
  replay: Replay,
  { kind, session, position }: Pick<MinedHead, "kind" | "session" | "position">,
): boolean {
  if (replay.ending || position <= replay.position) return false;
  return kind !== "deadline" || session > replay.publishedThrough;
}
