import { encodePacked, keccak256, zeroAddress } from "viem";
import type { Hex } from "../core/hash.ts";

export const REPORT_FIELDS =
  "string ktId,address wallet,uint32 chainId,uint8 score,string grade,uint16 txCount,string coverage,string methodVersion,bytes32 reportHash";

export const HEAD_FIELDS =
  "string seasonId,bytes32 manifestHash,string kind,string session,uint32 position,bytes32 head";

export const ROOT_FIELDS = "bytes32 reportsRoot,uint32 reportCount";

export interface Schema {
  uid: Hex;
  fields: string;
  revocable: boolean;
}

/** Heads and roots are irrevocable, or the operator could withdraw one and attest another. */
export const SCHEMAS = {
  report: defineSchema(REPORT_FIELDS, true),
  head: defineSchema(HEAD_FIELDS, false),
  root: defineSchema(ROOT_FIELDS, false),
};

export type SchemaKind = keyof typeof SCHEMAS;

/** What the attester sends, most urgent first. */
export const STATEMENT_KINDS = ["head", "root", "revocation", "report"] as const;
export type StatementKind = (typeof STATEMENT_KINDS)[number];

/** Only reports are revoked. */
export function schemaKindOf(kind: StatementKind): SchemaKind {
  return kind === "revocation" ? "report" : kind;
}

/** The registry derives a UID from the fields, the resolver (we have none) and revocability. */
function defineSchema(fields: string, revocable: boolean): Schema {
  const packed = encodePacked(["string", "address", "bool"], [fields, zeroAddress, revocable]);
  return { uid: keccak256(packed), fields, revocable };
}
