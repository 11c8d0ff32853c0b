import { parseAbi } from "viem";
import { defined } from "../../core/errors.ts";
import { MULTICALL3 } from "../address-book.ts";
import {
  type CallOptions,
  type CallOutcome,
  type ContractCall,
  callAt,
  contractCall,
  decodeOutcome,
} from "./contract-call.ts";
import type { RpcRequest } from "./reader.ts";

const MULTICALL3_ABI = parseAbi([
  "function aggregate3((address target, bool allowFailure, bytes callData)[] calls) payable returns ((bool success, bytes returnData)[])",
]);

/** An offset, a flag, a length and a few words of answer, in hex. */
const BYTES_PER_ANSWER = 512;

/**
 * Many calls for the price of one, each with its own outcome. They share the gas, so a call to a
 * contract that may burn it all belongs in a `tryCallAt` of its own.
 */
export function multicallAt<T>(
  calls: readonly ContractCall<T>[],
  options: CallOptions,
): RpcRequest<CallOutcome<T>[]> {
  const aggregate = contractCall({
    address: MULTICALL3,
    abi: MULTICALL3_ABI,
    functionName: "aggregate3",
    args: [calls.map(({ to, data }) => ({ target: to, allowFailure: true, callData: data }))],
  });
  const request = callAt(aggregate, options);
  return {
    method: request.method,
    params: request.params,
    expectedBytes: calls.length * BYTES_PER_ANSWER,
    parse(result) {
      const answers = request.parse(result);
      if (answers.length !== calls.length) throw new Error("Multicall3 left out an answer");
      return answers.map(({ success, returnData }, index) =>
        success
          ? decodeOutcome(defined(calls[index]), returnData)
          : { ok: false, data: returnData },
      );
    },
  };
}
