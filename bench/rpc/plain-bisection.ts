import { defined } from "../../src/core/errors.ts";
import { type Point, toTransaction } from "../../src/history/knowledge.ts";
import { parseOutcome } from "../../src/history/parse-receipt.ts";
import { type HistoryQuery, readFrame } from "../../src/history/read-history.ts";
import type { History } from "../../src/history/types.ts";
import { type Step, walletBlock } from "../../src/history/wallet-block.ts";
import type { ChainReader } from "../../src/rpc/reader.ts";
import { nonceAt, parseRecord } from "../../src/rpc/requests.ts";

/**
 * The baseline: breadth-first bisection with each level batched, then each block and each receipt
 * once. It has no cache, hints or prediction, and expects every nonce to be a sent transaction.
 */
export async function readByPlainBisection(
  reader: ChainReader,
  query: HistoryQuery,
): Promise<History> {
  const { chainId, wallet, pinned, maxTransactions } = query;
  const { account, from } = await readFrame(reader, query);
  const edges = await probe(reader, query, [Math.max(0, from.number - 1), pinned.number]);
  const [start, end] = [defined(edges[0]), defined(edges[1])];
  const oldestNonce = Math.max(start.nonce, end.nonce - maxTransactions);

  const steps = await bisect(reader, query, [start, end], oldestNonce);
  const blocks = await reader.readAll(steps.map((step) => walletBlock(chainId, wallet, step)));
  const sent = blocks
    .flatMap(({ ref, sent }) =>
      sent.map(({ nonce, sighting }) => ({ nonce: defined(nonce), block: ref, sent: sighting })),
    )
    .filter(({ nonce }) => nonce >= oldestNonce)
    .sort((a, b) => a.nonce - b.nonce);
  const transactions = await reader.readAll(
    sent.map((use) => ({
      method: "eth_getTransactionReceipt",
      params: [use.sent.hash],
      parse: (result) =>
        toTransaction({ ...use, outcome: parseOutcome(parseRecord(result), wallet, use.sent) }),
    })),
  );

  const isCut = oldestNonce > start.nonce;
  const { number, timestamp } = isCut ? defined(sent[0]).block : from;
  const window = { from: { number, timestamp }, to: pinned, isCut };
  return { chainId, wallet, account, nonce: end.nonce, ...window, transactions };
}

type Range = [low: Point, high: Point];

async function bisect(reader: ChainReader, query: HistoryQuery, whole: Range, oldestNonce: number) {
  const steps: Step[] = [];
  for (let level = [whole]; level.length > 0; ) {
    const wide: Range[] = [];
    for (const [low, high] of level) {
      if (high.nonce <= Math.max(low.nonce, oldestNonce)) continue;
      if (high.block - low.block > 1) wide.push([low, high]);
      else steps.push({ block: high.block, first: low.nonce, end: high.nonce });
    }
    const blocks = wide.map(([low, high]) => Math.floor((low.block + high.block) / 2));
    const middles = await probe(reader, query, blocks);
    level = wide.flatMap(([low, high], index): Range[] => [
      [low, defined(middles[index])],
      [defined(middles[index]), high],
    ]);
  }
  return steps;
}

async function probe(reader: ChainReader, { wallet }: HistoryQuery, blocks: readonly number[]) {
  const nonces = await reader.readAll(blocks.map((block) => nonceAt(wallet, block)));
  return blocks.map((block, index): Point => ({ block, nonce: defined(nonces[index]) }));
}
