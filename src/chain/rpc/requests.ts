import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";
import type { BlockRef, RpcRequest } from "./reader.ts";
import {
  type BlockTag,
  parseBigint,
  parseBytes,
  parseInteger,
  parseRecord,
  toBlockParam,
} from "./values.ts";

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
