// All that is known about how providers refuse. One code has several meanings, so the message counts too.

import type { Hex } from "../core/hash.ts";
import { isRecord } from "../core/is-record.ts";
import type { RpcRequest } from "./reader.ts";

const CAUSES = {
  unreachable: "could not be reached",
  timeout: "did not answer in time",
  denied: "denied access",
  "wrong-chain": "serves another chain",
  throttled: "is rate limiting",
  "batch-too-large": "refused the batch's size",
  "reply-too-large": "has a reply that is too large",
  "log-range": "refused the range of logs",
  pruned: "has no state that old, so an archive endpoint is needed",
  "newer-state": "answers for old blocks with newer state, so an archive endpoint is needed",
  lagging: "lacks the block or transaction, and may be behind the chain",
  unsupported: "does not offer this method",
  reverted: "says that the call reverted",
  "wrong-reply": "gave a malformed reply",
  "left-out": "left the call out of its reply",
  rejected: "answered with an error",
} as const;

export type FailureKind = keyof typeof CAUSES;

export interface Failure {
  kind: FailureKind;
  /** Completes "endpoint 2 …". Shown to users. */
  cause: string;
  /** The limit that the refusal names, which may be wrong. */
  namedLimit?: number;
  retryAfterMs?: number;
  revertData?: Hex;
}

export function failure(kind: FailureKind, detail?: string): Failure {
  return { kind, cause: detail ? `${CAUSES[kind]} (${detail})` : CAUSES[kind] };
}

/** The endpoint as a whole is at fault, whatever it is asked. */
export function isOutage({ kind }: Failure): boolean {
  return ["unreachable", "timeout", "denied", "wrong-chain"].includes(kind);
}

export interface Refusal {
  status: number;
  /** The JSON-RPC error, or the text of a body that holds none. */
  error: unknown;
  request: RpcRequest<unknown>;
  batchSize: number;
}

const REVERTED =
  /revert|out ?of ?gas|gas required exceeds|invalid ?(fe)?(opcode|jump)|bad (instruction|jump)|stack ?(underflow|overflow|limit)|\bevm error|vm execution error/i;
const THROTTLED =
  /rate.?limit|too many requests|request limit|throttl|per second|throughput|compute units|capacity/i;
const THROTTLED_CODES = [429, -32005, -32007, -32011, -32012, -32016];
const PRUNED =
  /prun|archive|missing trie node|no state available|historical state|state.*(not |un)available/i;
const LAGGING =
  /(header|block)( for hash)? not found|unknown block|beyond.*head|BlockOutOfRange|indexing is in progress|not (yet )?synced|(greater|higher) than (the )?(latest|current)/i;
const REPLY_TOO_LARGE =
  /response.*(too (large|big)|size)|too many (results|logs)|(more than|exceeds|max).*(results|logs)\b/i;
const LOG_RANGE = /range|too many blocks|invalid params/i;
const LOG_RANGE_CODES = [35, -32602, -32614];
const UNSUPPORTED =
  /method.*(not (found|available|allowed|supported|whitelisted)|does not exist|disabled)|(unsupported|unknown) .*method|not implemented/i;

export function classifyRefusal(refusal: Refusal): Failure {
  const { code, message, data } = readError(refusal.error);
  const kind = kindOf(refusal, code, message);
  const codes = [
    refusal.status === 200 ? "" : `HTTP ${refusal.status}`,
    code ? `code ${code}` : "",
  ];
  // The provider's message is shown only when the failure could not be classified.
  const words = kind === "rejected" ? message : "";
  return {
    ...failure(kind, [...codes, words].filter(Boolean).join(", ")),
    namedLimit: namedLimit(message),
    revertData: kind === "reverted" ? revertData(data) : undefined,
  };
}

function kindOf({ status, request, batchSize }: Refusal, code: number, text: string): FailureKind {
  if (status === 429) return batchSize > 1 && isAboutBatch(text) ? "batch-too-large" : "throttled";
  // Tested first, since a contract can put any words in its revert message.
  if (request.method === "eth_call" && code !== 0 && (code === 3 || REVERTED.test(text))) {
    return "reverted";
  }
  if (batchSize > 1 && isAboutBatch(text)) return "batch-too-large";
  if (THROTTLED.test(text)) return "throttled";
  if (code === 4444 || PRUNED.test(text)) return "pruned";
  if (LAGGING.test(text)) return "lagging";
  if (REPLY_TOO_LARGE.test(text)) return "reply-too-large";
  if (code === -32601 || UNSUPPORTED.test(text)) return "unsupported";
  if (request.logRange && (LOG_RANGE_CODES.includes(code) || LOG_RANGE.test(text))) {
    return "log-range";
  }
  if (THROTTLED_CODES.includes(code)) return "throttled";
  if (batchSize > 1 && (status === 413 || code === -32600)) return "batch-too-large";
  if (request.logRange && status === 413) return "log-range";
  // Gateways have no common way to refuse a method that they do not know.
  if (request.onUnsupported && (code === -32602 || [400, 403, 405].includes(status))) {
    return "unsupported";
  }
  if ([401, 402, 403].includes(status)) return "denied";
  return code === 0 || status >= 500 ? "unreachable" : "rejected";
}

function isAboutBatch(text: string): boolean {
  return /batch/i.test(text) && !THROTTLED.test(text);
}

/** The code is 0 when there is no JSON-RPC error. */
function readError(error: unknown): { code: number; message: string; data?: unknown } {
  if (!isRecord(error)) return { code: 0, message: typeof error === "string" ? error : "" };
  return {
    code: typeof error.code === "number" ? error.code : 0,
    message: typeof error.message === "string" ? error.message : "",
    data: error.data,
  };
}

function namedLimit(message: string): number | undefined {
  const digits = /(?<![\w-])[1-9]\d*(?:,\d{3})*\b/.exec(message)?.[0];
  return digits === undefined ? undefined : Number(digits.replaceAll(",", ""));
}

function revertData(data: unknown): Hex | undefined {
  const text = isRecord(data) ? data.data : data;
  const digits = typeof text === "string" ? /0x((?:[0-9a-f]{2})*)$/i.exec(text)?.[1] : undefined;
  return digits === undefined ? undefined : `0x${digits.toLowerCase()}`;
}
