import { isRecord } from "../../src/core/is-record.ts";
import { type RpcAnswer, type RpcCall, readsState } from "./rpc-faults.ts";

// Wrong answers that come with no error. Each changes the call on its way to an honest node, or
// that node's answer on its way back.

export interface WrongAnswer {
  call?(call: RpcCall): RpcCall;
  result?(call: RpcCall, result: unknown): unknown;
}

const toHex = (block: number) => `0x${block.toString(16)}`;

/** A pruned node that answers for any older block with the oldest state that it has. */
export function newerState(oldestBlock: number): WrongAnswer {
  return {
    call: (call) =>
      readsState(call) && Number(call.params[1]) < oldestBlock
        ? { ...call, params: call.params.with(1, toHex(oldestBlock)) }
        : call,
  };
}

/** A node whose `finalized`, or any other tags, stopped at a block. */
export function stuckTags(block: number, tags = ["finalized"]): WrongAnswer {
  const fix = (param: unknown) => (tags.includes(String(param)) ? toHex(block) : param);
  return { call: (call) => ({ ...call, params: call.params.map(fix) }) };
}

function onReceipts(change: object): WrongAnswer {
  return {
    result: ({ method }, result) =>
      method === "eth_getTransactionReceipt" && isRecord(result)
        ? { ...result, ...change }
        : result,
  };
}

/** The bloom stays true. */
export const RECEIPTS_WITHOUT_LOGS = onReceipts({ logs: [] });
export const FAILURES_AS_SUCCESSES = onReceipts({ status: "0x1" });
export const EMPTY_LOG_PAGES: WrongAnswer = {
  result: ({ method }, result) => (method === "eth_getLogs" ? [] : result),
};

export function spoilAnswer(
  wrong: WrongAnswer | undefined,
  call: RpcCall,
  answer: RpcAnswer,
): RpcAnswer {
  return wrong?.result && "result" in answer
    ? { result: wrong.result(call, answer.result) }
    : answer;
}
