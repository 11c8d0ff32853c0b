// Readers of JSON-RPC's hex values. Each throws on anything else, which marks a reply as wrong.

import type { Hex } from "../../core/hash.ts";
import { isRecord } from "../../core/is-record.ts";

export type BlockTag = number | "latest" | "finalized" | "pending";

export function toQuantity(value: number | bigint): Hex {
  return `0x${value.toString(16)}`;
}

export function toBlockParam(block: BlockTag): string {
  return typeof block === "number" ? toQuantity(block) : block;
}

export function parseBigint(value: unknown): bigint {
  if (typeof value === "string" && /^0x[0-9a-f]{1,64}$/i.test(value)) return BigInt(value);
  throw new Error("expected a hex number");
}

export function parseInteger(value: unknown): number {
  const integer = Number(parseBigint(value));
  if (Number.isSafeInteger(integer)) return integer;
  throw new Error("a number is too large");
}

/** Whole bytes, in lower case; exactly `byteLength` of them when that is given. */
export function parseBytes(value: unknown, byteLength?: number): Hex {
  const isHex = typeof value === "string" && value.length % 2 === 0 && /^0x[0-9a-f]*$/i.test(value);
  if (!isHex) throw new Error("expected hex data");
  if (byteLength !== undefined && value.length !== 2 + 2 * byteLength) {
    throw new Error(`expected ${byteLength} bytes of hex data`);
  }
  return `0x${value.slice(2).toLowerCase()}`;
}

export function parseRecord(value: unknown): Record<string, unknown> {
  if (isRecord(value)) return value;
  throw new Error("expected an object");
}

export function parseList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new Error("expected a list");
}
