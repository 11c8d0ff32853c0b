import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Hex } from "../core/hash.ts";
import { createSigner, type Signer } from "../protocol/arena/signing.ts";
import { refuse } from "../protocol/problem.ts";

export interface ArenaKeys {
  arena(): Promise<Signer>;
  /** The same in every season, so that house agents have careers. */
  houseAgent(name: string): Promise<Signer>;
}

/** Every key that the arena signs with, from the operator's one secret. */
export function arenaKeys(secret: Hex | undefined): ArenaKeys {
  const seed = () =>
    secret === undefined
      ? refuse("not-configured", "The operator must set the ARENA_KEY secret: 64 hex digits.")
      : hexToBytes(secret.slice(2));
  let arena: Promise<Signer> | undefined;
  return {
    async arena() {
      arena ??= createSigner(seed());
      return arena;
    },
    async houseAgent(name) {
      const purpose = utf8ToBytes(`trackrecord-house-agent-v1:${name}`);
      return createSigner(hkdf(sha256, seed(), undefined, purpose, 32));
    },
  };
}
