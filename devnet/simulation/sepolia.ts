import type { Hex } from "../../src/core/hash.ts";
import type { ChainClient } from "../chain/client.ts";
import type { MinedChain } from "./controls.ts";
import type { FaultInjector } from "./fault-injector.ts";
import { describeChain } from "./scenario/chains.ts";

/** Recent enough that it is not final at its own moment. */
const NEWEST_BLOCK_AGE_SECONDS = 60;

/** Lends Sepolia to one run, which mines a block for each moment. */
export async function borrowSepolia(chain: ChainClient, injector: FaultInjector) {
  const { url, seconds } = await describeChain(chain);
  const atStart = await chain.rpc("evm_snapshot");
  let beforeDoomedBlock: Hex | undefined;

  async function revertTo(snapshot: Hex): Promise<void> {
    await chain.rpc("evm_revert", [snapshot]);
    await chain.rpc("anvil_dropAllTransactions");
  }

  return {
    /** Mines what the attester has sent. In a reorg, the last block's transactions are lost. */
    async advanceTo(nowSeconds: number): Promise<MinedChain> {
      if (beforeDoomedBlock) {
        await revertTo(beforeDoomedBlock);
        await chain.rpc("evm_mine", [seconds.at(-1)]);
      }
      const { pending } = await chain.rpc<{ pending: Hex }>("txpool_status");
      const isDoomed = Number(pending) > 0 && injector.injects("chain:sepolia-reorg", "sepolia");
      beforeDoomedBlock = isDoomed ? await chain.rpc("evm_snapshot") : undefined;
      seconds.push(nowSeconds - NEWEST_BLOCK_AGE_SECONDS);
      await chain.rpc("evm_mine", [seconds.at(-1)]);
      return { url, seconds };
    },
    giveBack: () => revertTo(atStart),
  };
}
