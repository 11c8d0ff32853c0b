import { numberToHex } from "viem";
import type { Hex } from "../core/hash.ts";
import { isRecord } from "../core/is-record.ts";
import type { Address } from "../protocol/address.ts";
import type { BlockRef, RpcRequest } from "./reader.ts";

// Readers of JSON-RPC's hex values. Each throws on anything else, which marks a reply as wrong.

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

/** A header comes with its block's transaction hashes. */
const HEADER_BYTES = 32 * 1024;
const BLOCK_BYTES = 1_000_000;

export function blockHeader(block: Exclude<BlockTag, "pending">): RpcRequest<BlockRef> {
  return {
    method: "eth_getBlockByNumber",
    params: [toBlockParam(block), false],
    expectedBytes: HEADER_BYTES,
    parse(result) {
      const header = parseRecord(result);
      const number = parseInteger(header.number);
      if (typeof block === "number" && number !== block) throw new Error("it is another block");
      return {
        number,
        hash: parseBytes(header.hash, 32),
        timestamp: parseInteger(header.timestamp),
      };
    },
  };
}

/** A block with its transactions, which `reduce` must not keep: a busy one is a megabyte. */
export function wholeBlock<T>(
  number: number,
  reduce: (block: Record<string, unknown>, ref: BlockRef) => T,
): RpcRequest<T> {
  return {
    method: "eth_getBlockByNumber",
    params: [toBlockParam(number), true],
    expectedBytes: BLOCK_BYTES,
    parse: (result) => reduce(parseRecord(result), blockHeader(number).parse(result)),
  };
}

/** The nonce once the block has run. */
export function nonceAt(address: Address, block: BlockTag): RpcRequest<number> {
  return {
    method: "eth_getTransactionCount",
    params: [address, toBlockParam(block)],
    parse: parseInteger,
  };
}

export function codeAt(address: Address, block: BlockTag): RpcRequest<Hex> {
  return { method: "eth_getCode", params: [address, toBlockParam(block)], parse: parseBytes };
}

export function balanceAt(address: Address, block: BlockTag): RpcRequest<bigint> {
  return { method: "eth_getBalance", params: [address, toBlockParam(block)], parse: parseBigint };
}

export function storageAt(address: Address, slot: Hex, block: BlockTag): RpcRequest<Hex> {
  return {
    method: "eth_getStorageAt",
    params: [address, slot, toBlockParam(block)],
    // Some nodes drop a word's leading zeros.
    parse: (result) => numberToHex(result === "0x" ? 0n : parseBigint(result), { size: 32 }),
  };
}

export function transactionSender(txHash: Hex): RpcRequest<Address> {
  return {
    method: "eth_getTransactionByHash",
    params: [txHash],
    parse(result) {
      const transaction = parseRecord(result);
      if (parseBytes(transaction.hash) !== txHash) throw new Error("it is another transaction");
      return parseBytes(transaction.from, 20);
    },
  };
}
