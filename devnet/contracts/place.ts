import { decodeFunctionResult, encodeDeployData, encodeFunctionData } from "viem/utils";
import type { Address } from "../../src/protocol/address.ts";
import { DEPLOYER, fund } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import { type Call, type MinedBlock, mineBlock, sentBy } from "../chain/mine.ts";
import type { Artifact } from "./compile.ts";

export interface Placement {
  address: Address;
  artifact: Artifact;
  args?: unknown[];
}

/**
 * Deploys contracts at addresses of our choosing, in one block. Each constructor runs at its
 * address twice: as a call, for the runtime code with its immutables, and as a transaction, for
 * its storage. Contracts placed together cannot call each other from their constructors.
 *
 * The block before keeps the init code at each address, where a call returns nonsense. So never
 * place a token first: a window that is older than the chain reads balances at block 0.
 */
export async function placeContracts(chain: ChainClient, placements: Placement[]): Promise<void> {
  const runtimeCodes = await Promise.all(
    placements.map(async ({ address, artifact, args }) => {
      await chain.rpc("anvil_setCode", [address, encodeDeployData({ ...artifact, args })]);
      return [address, await chain.rpc("eth_call", [{ from: DEPLOYER, to: address }, "latest"])];
    }),
  );
  await setUp(
    chain,
    placements.map(({ address }) => ({ to: address })),
  );
  await Promise.all(runtimeCodes.map((params) => chain.rpc("anvil_setCode", params)));
}

/** Mines these calls in one block, sent by the deployer. */
export async function setUp(chain: ChainClient, calls: readonly Call[]): Promise<MinedBlock> {
  await fund(chain, [DEPLOYER]);
  return mineBlock(chain, sentBy(DEPLOYER, calls));
}

export function callTo(
  to: Address,
  { abi }: Pick<Artifact, "abi">,
  functionName: string,
  args: unknown[] = [],
): Call {
  return { to, data: encodeFunctionData({ abi, functionName, args }) };
}

/** What a function returns at the newest block. */
export async function readContract<Result>(
  chain: ChainClient,
  to: Address,
  { abi }: Pick<Artifact, "abi">,
  functionName: string,
  args: unknown[] = [],
): Promise<Result> {
  const data = await chain.rpc("eth_call", [callTo(to, { abi }, functionName, args), "latest"]);
  return decodeFunctionResult({ abi, functionName, data }) as Result;
}
