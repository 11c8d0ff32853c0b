import { parseAbi } from "viem/utils";
import type { Address } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import { CONTRACTS } from "../rpc/address-book.ts";
import { type CallOptions, callAt, contractCall, tryCallAt } from "../rpc/contract-call.ts";
import type { RpcRequest } from "../rpc/reader.ts";

const QUOTER_ABI = parseAbi([
  "function quoteExactInputSingle((address tokenIn, address tokenOut, uint256 amountIn, uint24 fee, uint160 sqrtPriceLimitX96) params) returns (uint256 amountOut)",
]);
const POOL_ABI = parseAbi(["function slot0() view returns (uint160 sqrtPriceX96)"]);

export interface ExactInput {
  tokenIn: Address;
  tokenOut: Address;
  amountIn: bigint;
  fee: number;
}

/**
 * What QuoterV2 says a swap would yield, as a decimal string: "0" when it reverts or runs out of
 * gas. A quoter that is not there is a failed read, never a missing quote.
 */
export function quoteAt(
  chainId: ChainId,
  swap: ExactInput,
  options: CallOptions,
): RpcRequest<string> {
  const call = contractCall({
    address: CONTRACTS[chainId].quoterV2,
    abi: QUOTER_ABI,
    functionName: "quoteExactInputSingle",
    args: [{ ...swap, sqrtPriceLimitX96: 0n }],
  });
  const { method, params, parse } = callAt(call, options);
  return { method, params, parse: (result) => String(parse(result)), onRevert: () => "0" };
}

/** A Uniswap V3 pool's `sqrtPriceX96`, as a decimal string: "0" before the pool had a price. */
export function sqrtPriceAt(pool: Address, block: number): RpcRequest<string> {
  const call = contractCall({ address: pool, abi: POOL_ABI, functionName: "slot0" });
  const { method, params, parse } = tryCallAt(call, { block });
  return {
    method,
    params,
    parse(result) {
      const outcome = parse(result);
      return outcome.ok ? String(outcome.value) : "0";
    },
  };
}
