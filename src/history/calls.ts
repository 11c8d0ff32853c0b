import { type Abi, parseAbi, parseAbiParameters, zeroAddress } from "viem";
import { decodeAbiParameters, decodeFunctionData, size, slice } from "viem/utils";
import type { Hex } from "../core/hash.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import type { Call } from "./action.ts";

// The calls inside a smart account's `execute`, in the encodings of the common accounts.

const ACCOUNT_ABI = parseAbi([
  "function execute(address to, uint256 value, bytes data)",
  "function execute(bytes32 mode, bytes data)",
  "function executeBatch((address to, uint256 value, bytes data)[] calls)",
  "function executeBatch(address[] to, bytes[] data)",
  "function executeBatch(address[] to, uint256[] values, bytes[] data)",
  "function executeUserOp(address to, uint256 value, bytes data, uint8 operation)",
  "function executeUserOpWithErrorString(address to, uint256 value, bytes data, uint8 operation)",
  "function executeWithoutChainIdValidation(bytes[] calls)",
]);
const MULTI_SEND_ABI = parseAbi(["function multiSend(bytes transactions)"]);
const CALL_LIST = parseAbiParameters("(address to, uint256 value, bytes data)[]");

/** Safe's MultiSend and MultiSendCallOnly: 1.3.0 at two addresses each, 1.4.1 and 1.5.0. */
const MULTI_SENDS: readonly (Address | null)[] = [
  "0xa238cbeb142c10ef7ad8442c6d1f9e89e07e7761",
  "0x40a2accbd92bca938b02010e17a5b8929b49130d",
  "0x998739bfdaadde7c933b942a68053933098f9eda",
  "0xa1dabef33b3b82c7814b6d82a79e50f4ac44102b",
  "0x38869bf66a61cf6bdb996a6ae40d5853fd43b526",
  "0x9641d764fc13c8b624c04430c7356c1c7c8102e2",
  "0x218543288004cd07832472d464648173c77d7eb7",
  "0xa83c336b20401af773b6219ba5027174338d1836",
];

/** The EntryPoint passes the whole operation to an account whose calldata starts with this. */
const EXECUTE_USER_OP_PREFIX = "0x8dd7712f";
const MAX_DEPTH = 4;

export interface InnerCall extends Call {
  isDelegateCall?: boolean;
}

export function decodeCall<const TAbi extends Abi>(abi: TAbi, data: Hex) {
  return attempt(() => decodeFunctionData({ abi, data }));
}

/** What a call does, with the wallet's calls to itself opened. Null when one is not understood. */
export function openCall(wallet: Address, call: InnerCall, depth = 0): Call[] | null {
  const { isDelegateCall, ...plain } = call;
  if (!isDelegateCall && call.to !== wallet) return [plain];
  if (depth === MAX_DEPTH) return null;

  const inner = attempt(() => (isDelegateCall ? multiSend(call.data) : execute(wallet, call.data)));
  // A delegate call moves no ETH of its own, and code that is not Safe's is a counterparty.
  const target =
    isDelegateCall && !MULTI_SENDS.includes(call.to) ? [{ ...plain, valueWei: "0" }] : [];
  if (inner === undefined) {
    if (isDelegateCall) return target.length > 0 ? target : null;
    // Inside a batch, a call to itself manages the account: an owner, a module, an upgrade.
    return depth > 0 ? [plain] : null;
  }
  const opened = inner.map((each) => openCall(wallet, each, depth + 1));
  return opened.every((calls) => calls !== null) ? [...target, ...opened.flat()] : null;
}

/** Calldata is anyone's, so reading past its end only means that it is not this encoding. */
function attempt<T>(decode: () => T): T | undefined {
  try {
    return decode();
  } catch {
    return undefined;
  }
}

function toCall(to: string, value: bigint, data: Hex, isDelegateCall = false): InnerCall {
  return { to: lowerAddress(to), valueWei: String(value), data, isDelegateCall };
}

function execute(wallet: Address, data: Hex): InnerCall[] | undefined {
  if (data === "0x") return [];
  const input = data.startsWith(EXECUTE_USER_OP_PREFIX) ? slice(data, 4) : data;
  const { functionName, args } = decodeFunctionData({ abi: ACCOUNT_ABI, data: input });
  switch (functionName) {
    case "execute":
      return args.length === 3 ? [toCall(...args)] : executeInMode(wallet, ...args);
    case "executeBatch": {
      if (args.length === 1) return args[0].map((call) => toCall(call.to, call.value, call.data));
      const [values, datas] = args.length === 3 ? [args[1], args[2]] : [[], args[1]];
      return args[0].map((to, index) => toCall(to, values[index] ?? 0n, datas[index] ?? "0x"));
    }
    case "executeWithoutChainIdValidation":
      return args[0].map((call) => toCall(wallet, 0n, call));
    default:
      return [toCall(args[0], args[1], args[2], args[3] === 1)];
  }
}

/** ERC-7579 and ERC-7821. The mode's first byte says how the calls are packed. */
function executeInMode(wallet: Address, mode: Hex, data: Hex): InnerCall[] | undefined {
  const orSelf = (to: string) => (to === zeroAddress ? wallet : to);
  switch (slice(mode, 0, 1)) {
    case "0x00":
      return [toCall(orSelf(take(data, 0, 20)), BigInt(take(data, 20, 32)), rest(data, 52))];
    case "0x01": {
      const [calls] = decodeAbiParameters(CALL_LIST, data);
      return calls.map((call) => toCall(orSelf(call.to), call.value, call.data));
    }
    case "0xff":
      return [toCall(take(data, 0, 20), 0n, rest(data, 20), true)];
    default:
      return undefined;
  }
}

/** Each entry is packed as operation (1 byte), target (20), value (32), length (32) and data. */
function multiSend(data: Hex): InnerCall[] {
  const [packed] = decodeFunctionData({ abi: MULTI_SEND_ABI, data }).args;
  const calls: InnerCall[] = [];
  for (let offset = 0; offset < size(packed); ) {
    const isDelegateCall = take(packed, offset, 1) === "0x01";
    const [to, value] = [take(packed, offset + 1, 20), BigInt(take(packed, offset + 21, 32))];
    const length = Number(take(packed, offset + 53, 32));
    calls.push(toCall(to, value, take(packed, offset + 85, length), isDelegateCall));
    offset += 85 + length;
  }
  return calls;
}

function take(data: Hex, offset: number, length: number): Hex {
  const bytes = data.slice(2 + 2 * offset, 2 + 2 * (offset + length));
  if (bytes.length !== 2 * length) throw new Error("the calldata ends early");
  return `0x${bytes}`;
}

function rest(data: Hex, offset: number): Hex {
  return `0x${data.slice(2 + 2 * offset)}`;
}
