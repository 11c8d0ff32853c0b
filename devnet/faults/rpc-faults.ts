// The ways that public endpoints are reported to fail, in their own words.

export interface RpcCall {
  id: unknown;
  method: string;
  params: unknown[];
}

export type RpcAnswer = { result: unknown } | { error: { code: number; message: string } };
export type RpcReply = RpcAnswer & { jsonrpc: "2.0"; id: unknown };

/** `hang` never answers, and `reset` drops the connection. */
export type HttpReply =
  { status: number; body: string; headers?: Record<string, string> } | "hang" | "reset";

/** `replies` are the honest ones, in the order of `calls`. */
type Fault = (calls: RpcCall[], replies: RpcReply[]) => HttpReply | RpcReply[];

const STATE_METHODS = ["eth_call", "eth_getBalance", "eth_getCode", "eth_getTransactionCount"];

export function readsState(call: RpcCall): boolean {
  return STATE_METHODS.includes(call.method);
}

export function refusal(status: number, code: number, message: string) {
  return { status, body: JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }) };
}

/** Replaces the reply to each call that `change` has an answer for. */
function rewrite(change: (call: RpcCall, index: number) => RpcAnswer | undefined): Fault {
  return (calls, replies) =>
    replies.map((reply, index) => {
      const answer = calls[index] && change(calls[index], index);
      return answer ? { jsonrpc: "2.0", id: reply.id, ...answer } : reply;
    });
}

function onEntries(applies: (call: RpcCall, index: number) => boolean, code: number, text: string) {
  return rewrite((call, index) =>
    applies(call, index) ? { error: { code, message: text } } : undefined,
  );
}

function onWhole(applies: (calls: RpcCall[]) => boolean, reply: HttpReply): Fault {
  return (calls, replies) => (applies(calls) ? reply : replies);
}

const isBatchOverTen = (calls: RpcCall[]) => calls.length > 10;
const isEveryOther = (_: RpcCall, index: number) => index % 2 === 0;

function spansOver(blocks: number) {
  return (call: RpcCall) => logSpan(call) > blocks;
}

export function logSpan({ method, params }: RpcCall): number {
  if (method !== "eth_getLogs") return 0;
  const { fromBlock, toBlock } = params[0] as { fromBlock?: string; toBlock?: string };
  return Number(toBlock) - Number(fromBlock) + 1;
}

/** A node that has only the first block: it knows no later block, receipt, state or log. */
function answerAsLagging({ method, params }: RpcCall): RpcAnswer | undefined {
  if (method === "eth_blockNumber") return { result: "0x0" };
  if (method === "eth_getLogs") return { result: [] };
  if (/^eth_get(BlockByNumber|TransactionReceipt|TransactionByHash)$/.test(method)) {
    return { result: null };
  }
  const isAtBlock = STATE_METHODS.includes(method) && Number(params[1]) > 0;
  return isAtBlock ? { error: { code: -32000, message: "header not found" } } : undefined;
}

export const RPC_FAULTS = {
  "batch-refused": onWhole(isBatchOverTen, refusal(200, -32014, "maximum 10 calls in 1 batch")),
  "batch-413": onWhole(isBatchOverTen, {
    status: 413,
    body: "too many RPC calls in batch request",
  }),
  "throttled-429": () => ({ status: 429, body: "Too Many Requests" }),
  "throttled-retry-after": () => ({ status: 429, body: "", headers: { "retry-after": "1" } }),
  "throttled-entries": onEntries(isEveryOther, -32016, "over rate limit"),
  "throttled-32011": () => refusal(200, -32011, "request limit reached"),
  "throttled-32012": onEntries(isEveryOther, -32012, "try again later"),
  "logs-413": onWhole(
    (calls) => calls.some(spansOver(500)),
    refusal(413, -32614, "eth_getLogs is limited to a 500 range"),
  ),
  "logs-invalid-params": onEntries(spansOver(1000), -32602, "invalid params"),
  "logs-wrong-limit": onWhole(
    (calls) => calls.some(spansOver(100)),
    refusal(400, 35, "ranges over 10000 blocks are not supported"),
  ),
  "pruned-403": onWhole(
    (calls) => calls.some(readsState),
    refusal(403, -32602, "Archive requests require a personal token"),
  ),
  "pruned-4444": onEntries(readsState, 4444, "pruned history unavailable"),
  "pruned-trie": onEntries(readsState, -32000, "missing trie node 5f0c (path )"),
  "pruned-header": onEntries(readsState, -32000, "header not found"),
  "pruned-state": onEntries(readsState, -32002, "No state available for block 12"),
  lagging: rewrite(answerAsLagging),
  "out-of-order": (_, replies) => replies.toReversed(),
  "short-reply": (_, replies) => replies.slice(0, -1),
  "cut-json": (_, replies) => ({ status: 200, body: JSON.stringify(replies).slice(0, -9) }),
  "html-page": () => ({ status: 200, body: "<!doctype html><title>Just a moment</title>" }),
  "bad-gateway": () => ({ status: 502, body: "<html><h1>502 Bad Gateway</h1></html>" }),
  "internal-error": onEntries(() => true, -32603, "internal error"),
  "wrong-chain": rewrite((call) => (call.method === "eth_chainId" ? { result: "0xa" } : undefined)),
  reset: () => "reset",
  hang: () => "hang",
} satisfies Record<string, Fault>;

export type RpcFault = keyof typeof RPC_FAULTS;
