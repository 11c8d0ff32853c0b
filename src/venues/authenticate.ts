import { encodeAbiParameters, getCreate2Address, keccak256, parseAbi } from "viem/utils";
import { chunk } from "../core/chunk.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import type { ChainId } from "../protocol/chains.ts";
import { CONTRACTS, UNISWAP_V3_POOL_INIT_CODE_HASH } from "../rpc/address-book.ts";
import {
  type CallOutcome,
  type ContractCall,
  contractCall,
  multicallAt,
  tryCallAt,
} from "../rpc/contract-call.ts";
import type { ChainReader } from "../rpc/reader.ts";

export interface UniswapPool {
  token0: Address;
  token1: Address;
  /** In millionths. */
  fee: number;
}

const POOL_ABI = parseAbi([
  "function token0() view returns (address)",
  "function token1() view returns (address)",
  "function fee() view returns (uint24)",
]);
const GETTERS = ["token0", "token1", "fee"] as const;
const POOL_KEY = [{ type: "address" }, { type: "address" }, { type: "uint24" }] as const;

const POOLS_PER_MULTICALL = 25;
const MULTICALL_GAS = 2_000_000;
/** A real pool's getter needs a few hundred, besides the call's own 21,000. */
const GETTER_GAS = 100_000;

type Answer = CallOutcome<string | number>;

/**
 * Finds which addresses are pools of Uniswap's V3 factory, and tells `onPool` of each as soon as it
 * is known. Any contract can claim that factory, but only its pools live at the CREATE2 address of
 * their own tokens and fee.
 */
export async function authenticatePools(
  reader: ChainReader,
  { chainId, block, addresses }: { chainId: ChainId; block: number; addresses: readonly Address[] },
  onPool: (address: Address, pool: UniswapPool | null) => void,
): Promise<void> {
  for (const group of chunk(addresses, POOLS_PER_MULTICALL)) {
    const shared = await askTogether(reader, group.flatMap(getterCalls), block);
    for (const [index, address] of group.entries()) {
      const answers = shared?.slice(index * GETTERS.length, (index + 1) * GETTERS.length);
      // In a multicall, an impostor can burn the gas that a real pool's getters needed.
      const settled = answers?.every((answer) => answer.ok)
        ? answers
        : await askAlone(reader, address, block);
      onPool(address, provenPool(chainId, address, settled));
    }
  }
}

function getterCalls(address: Address): ContractCall<string | number>[] {
  return GETTERS.map((functionName) => contractCall({ address, abi: POOL_ABI, functionName }));
}

/** Null when the multicall as a whole fails, or the chain has no Multicall3. */
function askTogether(reader: ChainReader, calls: ContractCall<string | number>[], block: number) {
  const request = multicallAt(calls, { block, gas: MULTICALL_GAS });
  return reader.read<Answer[] | null>({
    ...request,
    parse: (result) => (result === "0x" ? null : request.parse(result)),
    onRevert: () => null,
  });
}

function askAlone(reader: ChainReader, address: Address, block: number): Promise<Answer[]> {
  const options = { block, gas: GETTER_GAS };
  return reader.readAll(getterCalls(address).map((call) => tryCallAt(call, options)));
}

function provenPool(chainId: ChainId, address: Address, answers: Answer[]): UniswapPool | null {
  const [first, second, fee] = answers.map((answer) => (answer.ok ? answer.value : undefined));
  if (typeof first !== "string" || typeof second !== "string" || typeof fee !== "number")
    return null;
  // A decoder passes on whatever the word holds, and an encoder refuses more than 24 bits.
  if (fee >= 2 ** 24) return null;
  const pool = { token0: lowerAddress(first), token1: lowerAddress(second), fee };
  const derived = getCreate2Address({
    from: CONTRACTS[chainId].uniswapV3Factory,
    salt: keccak256(encodeAbiParameters(POOL_KEY, [pool.token0, pool.token1, fee])),
    bytecodeHash: UNISWAP_V3_POOL_INIT_CODE_HASH,
  });
  return lowerAddress(derived) === address ? pool : null;
}
