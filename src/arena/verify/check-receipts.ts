import type { PartOf } from "../../protocol/arena/bundle.ts";
import { type Receipt, verifyReceipt } from "../../protocol/arena/receipt.ts";
import type { Replay } from "./replay.ts";

/** `records` holds the bundle's record at each receipt's position, where it has one. */
export async function checkReceipts(
  replay: Replay,
  receipts: readonly Receipt[],
  records: ReadonlyMap<number, PartOf<"record">>,
): Promise<void> {
  const { findings } = replay;
  if (receipts.length === 0) return findings.skip("receipts", "No receipt was given.");

  const outcomes: string[] = [];
  for (const receipt of receipts) {
    const subject = `The intent at position ${receipt.position}`;
    const part = records.get(receipt.position);
    const fault = await findFault(replay, receipt, part);
    if (fault) findings.fault("receipts", `The receipt for position ${receipt.position} ${fault}`);
    else outcomes.push(`${subject} is in the log, ${fateOf(replay, receipt, part)}.`);
  }
  findings.finish("receipts", outcomes.join(" ") || "No receipt matches the log.");
}

async function findFault(
  { manifest, manifestHash, position }: Replay,
  receipt: Receipt,
  part: PartOf<"record"> | undefined,
): Promise<string | null> {
  if (receipt.manifestHash !== manifestHash) {
    return `is for another season, whose manifestHash is ${receipt.manifestHash}.`;
  }
  if (!(await verifyReceipt(receipt, manifest.arenaKey))) {
    return "was changed, or was not signed by this season's arenaKey.";
  }
  if (part === undefined) {
    return receipt.position > position
      ? `lies past the bundle's end, at ${position}. Unless the bundle is the older, the log was cut.`
      : "is genuine, and the bundle has dropped its intent.";
  }
  const { event, head } = part.record;
  const isSameIntent =
    event.kind === "intent" &&
    event.intentHash === receipt.intentHash &&
    event.publicKey === receipt.publicKey;
  if (!isSameIntent) return "is genuine, and the log now has something else in its place.";
  return head === receipt.head ? null : "is genuine, and the log before it has been rewritten.";
}

function fateOf({ sealed }: Replay, receipt: Receipt, part: PartOf<"record"> | undefined): string {
  if (part?.intent) return `and was published on ${receipt.session}`;
  const isSealed = sealed.get(receipt.publicKey)?.position === receipt.position;
  return isSealed ? "and is still sealed" : "and was replaced by a later one of its key";
}
