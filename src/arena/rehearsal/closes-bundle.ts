import { defined } from "../../core/errors.ts";
import type { Hex } from "../../core/hash.ts";
import type { PartOf } from "../../protocol/arena/bundle.ts";
import type { Close } from "../../protocol/arena/universe.ts";
import { BundleError } from "../verify/findings.ts";
import { readBundle } from "../verify/read-bundle.ts";
import type { ByteSource } from "../verify/split-objects.ts";
import { historyOfSeason, type PriceHistory, RehearsalError } from "./price-history.ts";

/** Reads a bundle as far as the end of its log. The closes are not verified. */
export async function closesFromBundle(source: Uint8Array | ByteSource): Promise<PriceHistory> {
  let opening: PartOf<"season"> | undefined;
  let seedBlockHash: Hex | undefined;
  const closes: Close[] = [];
  const houseSessions = new Map<string, string>();
  try {
    for await (const part of readBundle(source instanceof Uint8Array ? [source] : source)) {
      if (part.part === "season") {
        opening = part;
        closes.push(...part.history);
        continue;
      }
      if (part.part !== "record") break;
      const { event } = part.record;
      closes.push(...(part.closes ?? []));
      if (event.kind === "seed") seedBlockHash = event.blockHash;
      if (event.kind !== "intent") continue;
      const house = opening?.manifest.houseAgents.find((it) => it.publicKey === event.publicKey);
      if (house) houseSessions.set(house.name, event.session);
    }
  } catch (error) {
    throw error instanceof BundleError ? new RehearsalError(error.message) : error;
  }
  const { manifest } = defined(opening);
  return historyOfSeason({ manifest, closes, seedBlockHash, houseSessions });
}
