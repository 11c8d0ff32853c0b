import type { Hex } from "../core/hash.ts";
import type { Address } from "../protocol/address.ts";
import type { RpcRequest } from "../rpc/reader.ts";
import { codeAt } from "../rpc/requests.ts";
import type { AccountKind } from "./types.ts";

const DELEGATION_PREFIX = "0xef0100";
const CODE_BYTES = 48 * 1024;

export function accountKindOf(code: Hex): AccountKind {
  if (code === "0x") return "eoa";
  return code.startsWith(DELEGATION_PREFIX) ? "delegated" : "contract";
}

/** A delegated account has code, but is no contract. */
export function isContractAt(address: Address, block: number): RpcRequest<boolean> {
  const { method, params, parse } = codeAt(address, block);
  const hasOwnCode = (result: unknown) => accountKindOf(parse(result)) === "contract";
  return { method, params, parse: hasOwnCode, expectedBytes: CODE_BYTES };
}
