import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Hex } from "../../core/hash.ts";
import type { Weight } from "../../protocol/arena/intent.ts";

/**
 * Hashes a session's published intents, one line each, in the log's order. The weights are in it
 * so that they stay provable when an intent's text is hidden.
 */
export function createPublicationDigest() {
  const hash = sha256.create();
  let count = 0;
  return {
    add(intentHash: Hex, weights: readonly Weight[]): void {
      const held = weights.map(({ instrumentId, weightBps }) => ` ${instrumentId}=${weightBps}`);
      hash.update(utf8ToBytes(`${intentHash}${held.join("")}\n`));
      count += 1;
    },
    finish: (): { count: number; intentsHash: Hex } => ({
      count,
      intentsHash: `0x${bytesToHex(hash.digest())}`,
    }),
  };
}
