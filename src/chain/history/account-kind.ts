import type { Hex } from "../../core/hash.ts";
import type { AccountKind } from "./types.ts";

const DELEGATION_PREFIX = "0xef0100";

export function accountKindOf(code: Hex): AccountKind {
  if (code === "0x") return "eoa";
  return code.startsWith(DELEGATION_PREFIX) ? "delegated" : "contract";
}
