import { encodePacked, keccak256, zeroAddress } from "viem";
import type { Hex } from "../core/hash.ts";

export const REPORT_FIELDS =
  "string ktId,address wallet,uint32 chainId,uint8 score,string grade,uint16 txCount,string coverage,string methodVersion,bytes32 reportHash";

export const HEAD_FIELDS =
  "string seasonId,bytes32 manifestHash,string kind,string session,uint32 position,bytes32 head";

export interface Schema {
  uid: Hex;
  fields: string;
  revocable: boolean;
}

/** A head is irrevocable, or the operator could withdraw it and attest another in its place. */
export const SCHEMAS = {
  report: defineSchema(REPORT_FIELDS, true),
  head: defineSchema(HEAD_FIELDS, false),
};

export type SchemaKind = keyof typeof SCHEMAS;

/** The registry derives a UID from the fields, the resolver (we have none) and revocability. */
function defineSchema(fields: string, revocable: boolean): Schema {
  const packed = encodePacked(["string", "address", "bool"], [fields, zeroAddress, revocable]);
  return { uid: keccak256(packed), fields, revocable };
}
