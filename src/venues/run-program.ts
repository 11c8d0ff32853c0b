import { type Hex, sha256Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import type { FactStore } from "../rpc/fact-store.ts";
import type { RpcRequest } from "../rpc/reader.ts";
import { parseBytes, toBlockParam, toQuantity } from "../rpc/requests.ts";
import type { BlockId, ChainState } from "./types.ts";

/** One of the contracts in solidity/, with its arguments. */
export interface Program<T> {
  /** Tells apart two uses of one contract that reduce its answer differently. */
  name: string;
  code: Hex;
  args: Hex;
  gas: number;
  /** To plain JSON, which is kept. */
  reduce(answer: Hex): T;
}

/** A call that names the block on whose chain it must run, for a mirror to check. */
export interface AnchoredRequest<T> extends RpcRequest<T> {
  anchor: BlockId;
}

/** Nodes differ in their default sender, which a pool can see. Nobody has this one's key. */
const SENDER: Address = `0x${sha256Hex("trackrecord quotes").slice(-40)}`;
const ANSWER_BYTES = 8 * 1024;

/**
 * Runs a constructor in an `eth_call`, which needs no state override and no deployed helper. The
 * contracts catch every failure of a pool or a token, so a revert here is a failed read.
 */
export async function runProgram<T>(
  store: FactStore,
  stage: string,
  { block, anchor }: ChainState,
  { name, code, args, gas, reduce }: Program<T>,
): Promise<T> {
  const data = code + args.slice(2);
  const request: AnchoredRequest<T> = {
    method: "eth_call",
    params: [{ from: SENDER, data, gas: toQuantity(gas) }, toBlockParam(block)],
    expectedBytes: ANSWER_BYTES,
    parse: (result) => reduce(parseBytes(result)),
    anchor,
  };
  const key = `${name}:${anchor.blockHash}:${block}:${sha256Hex(data).slice(2, 34)}`;
  const [answer] = await store.answer(stage, [{ key, request }]);
  return answer as T;
}
