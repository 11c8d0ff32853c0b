import { defined, UnavailableError } from "../core/errors.ts";
import type { Address } from "../protocol/address.ts";
import { CHAINS, type ChainId } from "../protocol/chains.ts";
import type { BlockRef, ChainReader } from "../rpc/reader.ts";
import { nonceAt } from "../rpc/requests.ts";
import type { Frame, Knowledge, NonceUse, View } from "./knowledge.ts";

/** The state of one call to `readHistory`. */
export interface Search {
  reader: ChainReader;
  chainId: ChainId;
  wallet: Address;
  pinned: BlockRef;
  view: View;
  frame: Frame;
  knowledge: Knowledge;
  /** The block of each answer that proved wrong, once for each time. */
  doubts: number[];
}

export async function probe(search: Search, blocks: readonly number[]): Promise<void> {
  const { reader, wallet, view, knowledge } = search;
  await reader.readAll(
    blocks.map((block) => nonceAt(wallet, block)),
    (nonce, index) => {
      const block = defined(blocks[index]);
      knowledge.points.set(block, { block, nonce, view });
    },
  );
}

export function learn({ knowledge, view }: Search, use: NonceUse): void {
  const known = knowledge.uses.get(use.nonce);
  const hasReceipt = known?.outcome && known.block.hash === use.block.hash;
  if (!hasReceipt) knowledge.uses.set(use.nonce, { ...use, view });
}

export function refusal({ chainId }: Search, reason: string): UnavailableError {
  const { name, label } = CHAINS[chainId];
  return new UnavailableError(
    `rpc:${name}`,
    `The wallet's history on ${label} is incomplete: ${reason}.`,
  );
}

const MAX_TRIES_A_BLOCK = 3;
const MAX_DOUBTS = 2000;

/**
 * Notes that an answer about a block proved wrong, once the caller has dropped it. The search reads
 * it again, and refuses if the same block keeps failing.
 */
export function doubt(search: Search, block: number, reason: string): void {
  const { knowledge, view, doubts } = search;
  // Points from earlier reads may be of another chain, and would then fail one by one.
  for (const point of knowledge.points.values()) {
    if (point.view !== view) knowledge.points.delete(point.block);
  }
  doubts.push(block);
  const tries = doubts.filter((doubted) => doubted === block).length;
  if (tries >= MAX_TRIES_A_BLOCK || doubts.length >= MAX_DOUBTS) throw refusal(search, reason);
}
