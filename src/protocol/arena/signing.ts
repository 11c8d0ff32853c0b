import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { canonicalJson } from "../../core/hash.ts";

// Each kind of message has its own first line, so no signature can stand for another kind.

/** What an agent signs: a fixed line, then the body exactly as it is sent. */
export function intentSigningBytes(body: Uint8Array): Uint8Array {
  return concatBytes(utf8ToBytes("trackrecord-intent-v1\n"), body);
}

/** What the arena signs: a fixed line, then the RFC 8785 form of every field but the signature. */
export function statementSigningBytes(kind: "receipt" | "head", fields: object): Uint8Array {
  const signed = { ...fields, signature: undefined };
  return utf8ToBytes(`trackrecord-${kind}-v1\n${canonicalJson(signed)}`);
}
