import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import { parseBigint, parseBytes, parseInteger } from "../rpc/requests.ts";
import type { Sighting } from "./knowledge.ts";

type Fields = Record<string, unknown>;

const DEPOSIT_TYPE = 0x7e;
const SELECTOR_LENGTH = "0x".length + 8;

/** Nodes give null for a field that does not apply, or leave it out. */
export function optional<T>(value: unknown, parse: (value: unknown) => T): T | null {
  return value === undefined || value === null ? null : parse(value);
}

export const parseWei = (value: unknown): string => parseBigint(value).toString();
export const parseHash = (value: unknown): Hex => parseBytes(value, 32);
export const parseAccount = (value: unknown): Address => parseBytes(value, 20);

export function isSentBy(transaction: Fields, wallet: Address): boolean {
  return typeof transaction.from === "string" && transaction.from.toLowerCase() === wallet;
}

export function isDeposit(transaction: Fields): boolean {
  return optional(transaction.type, parseInteger) === DEPOSIT_TYPE;
}

export function parseSighting(transaction: Fields, index: number): Sighting {
  const input = transaction.input;
  return {
    hash: parseHash(transaction.hash),
    index,
    isDeposit: isDeposit(transaction),
    to: optional(transaction.to, parseAccount),
    valueWei: parseWei(transaction.value),
    selector: parseBytes(typeof input === "string" ? input.slice(0, SELECTOR_LENGTH) : input),
    gasPriceWei: optional(transaction.gasPrice, parseWei),
  };
}
