import type { Hex } from "../../src/core/hash.ts";
import { SEPOLIA } from "../../src/protocol/chains.ts";
import { type LocalChain, startAnvil } from "../chain/anvil.ts";
import type { ChainClient } from "../chain/client.ts";
import { setUpSepolia } from "../world/set-up-chains.ts";
import type { MinedChain } from "./controls.ts";
import type { FaultInjector } from "./fault-injector.ts";
import { describeChain, START_SECONDS } from "./scenario/chains.ts";

/** Recent enough that it is not final at its own moment. */
const NEWEST_BLOCK_AGE_SECONDS = 60;

/** Set for each block, since anvil's revert keeps the fee that the reverted blocks had led to. */
const BASE_FEE_WEI = 1000n;

/** With EAS and the schemas. It mines only when told to. */
export async function startSepolia(): Promise<LocalChain> {
  const chain = await startAnvil({ chainId: SEPOLIA, startSeconds: START_SECONDS });
  await setUpSepolia(chain);
  await chain.rpc("evm_setAutomine", [false]);
  return chain;
}

/** Lends Sepolia to one run, which mines a block for each moment. */
export async function borrowSepolia(chain: ChainClient, injector: FaultInjector) {
  const { url, seconds } = await describeChain(chain);
  const atStart = await chain.rpc("evm_snapshot");
  let beforeDoomedBlock: Hex | undefined;

  async function revertTo(snapshot: Hex): Promise<void> {
    await chain.rpc("evm_revert", [snapshot]);
    await chain.rpc("anvil_dropAllTransactions");
  }

  async function mineNewest(): Promise<void> {
    await chain.rpc("anvil_setNextBlockBaseFeePerGas", [BASE_FEE_WEI]);
    await chain.rpc("evm_mine", [seconds.at(-1)]);
  }

  return {
    /** Mines what the attester has sent. In a reorg, the last block's transactions are lost. */
    async advanceTo(nowSeconds: number): Promise<MinedChain> {
      if (beforeDoomedBlock) {
        await revertTo(beforeDoomedBlock);
        await mineNewest();
      }
      const { pending } = await chain.rpc<{ pending: Hex }>("txpool_status");
      const isDoomed = Number(pending) > 0 && injector.injects("chain:sepolia-reorg", "sepolia");
      beforeDoomedBlock = isDoomed ? await chain.rpc("evm_snapshot") : undefined;
      seconds.push(nowSeconds - NEWEST_BLOCK_AGE_SECONDS);
      await mineNewest();
      return { url, seconds };
    },
    giveBack: () => revertTo(atStart),
  };
}
