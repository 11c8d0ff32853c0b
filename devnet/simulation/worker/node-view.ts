// An honest node that has seen a chain up to some time.
import { defined } from "../../../src/core/errors.ts";
import { MINUTE_MS, SECOND_MS } from "../../../src/core/time.ts";
import {
  type RpcAnswer,
  type RpcCall,
  type RpcReply,
  readsState,
} from "../../faults/rpc-faults.ts";
import { FINALITY_MINUTES, type MinedChain } from "../controls.ts";

export interface NodeView {
  url: string;
  head: number;
  finalized: number;
  /** The chain never changes, so an answer holds for every later run. */
  isFixed: boolean;
}

const TIP_WEI = 1_000_000_000;

type Question = Omit<RpcCall, "id">;

/** By URL and question. The scenario can ask only so many. */
const fixedAnswers = new Map<string, RpcAnswer>();

export function viewAt({ url, seconds }: MinedChain, atMs: number, isFixed: boolean): NodeView {
  const lastBlockBy = (timeMs: number) => seconds.findLastIndex((at) => at * SECOND_MS <= timeMs);
  const finalized = lastBlockBy(atMs - FINALITY_MINUTES * MINUTE_MS);
  return { url, head: lastBlockBy(atMs), finalized, isFixed };
}

export async function answerAs(view: NodeView, calls: readonly RpcCall[]): Promise<RpcReply[]> {
  const steps = calls.map((call) => narrow(view, call));
  const questions = steps.filter((step) => "method" in step);
  const answers = await askAnvil(view, questions);
  return steps.map((step, index) => {
    const answer = "method" in step ? hideFuture(view, defined(answers.get(step))) : step;
    return { jsonrpc: "2.0", id: calls[index]?.id, ...answer };
  });
}

/** Gives the answer where the view decides it, and else what to ask anvil, with tags as numbers. */
function narrow(view: NodeView, call: RpcCall): Question | RpcAnswer {
  const { method, params } = call;
  if (method === "eth_blockNumber") return { result: toHex(view.head) };
  // anvil suggests a tip from a cache that it fills in the background, and keeps across a revert.
  if (method === "eth_maxPriorityFeePerGas") return { result: toHex(TIP_WEI) };
  // By default anvil estimates in a pending block, whose time follows the real clock.
  if (method === "eth_estimateGas") return { method, params: [params[0], toHex(view.head)] };
  if (method === "eth_getLogs") {
    const filter = params[0] as { fromBlock: string; toBlock: string };
    const toBlock = Math.min(view.head, Number(filter.toBlock));
    if (Number(filter.fromBlock) > toBlock) return { result: [] };
    return { method, params: [{ ...filter, toBlock: toHex(toBlock) }] };
  }
  const isState = readsState(call);
  if (!isState && method !== "eth_getBlockByNumber") return { method, params };

  const position = isState ? 1 : 0;
  const block = numberOf(view, params[position]);
  if (block <= view.head) return { method, params: params.with(position, toHex(block)) };
  return isState ? { error: { code: -32000, message: "header not found" } } : { result: null };
}

function numberOf(view: NodeView, tag: unknown): number {
  if (tag === "finalized" || tag === "safe") return view.finalized;
  return tag === "latest" || tag === "pending" ? view.head : Number(tag);
}

function hideFuture(view: NodeView, answer: RpcAnswer): RpcAnswer {
  const record = "result" in answer ? (answer.result as { blockNumber?: string } | null) : null;
  return Number(record?.blockNumber) > view.head ? { result: null } : answer;
}

async function askAnvil({ url, isFixed }: NodeView, questions: readonly Question[]) {
  const keyOf = (question: Question) => url + JSON.stringify(question);
  const known = isFixed ? fixedAnswers : new Map<string, RpcAnswer>();
  const unknown = questions.filter((question) => !known.has(keyOf(question)));
  if (unknown.length > 0) {
    const body = JSON.stringify(
      unknown.map((question, id) => ({ jsonrpc: "2.0", id, ...question })),
    );
    const headers = { "content-type": "application/json" };
    const replies = await (await fetch(url, { method: "POST", headers, body })).json<RpcReply[]>();
    for (const { id, jsonrpc: _, ...answer } of replies) {
      known.set(keyOf(defined(unknown[Number(id)])), answer);
    }
  }
  return new Map(questions.map((question) => [question, known.get(keyOf(question))]));
}

function toHex(value: number): string {
  return `0x${value.toString(16)}`;
}
