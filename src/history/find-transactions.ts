import { defined } from "../core/errors.ts";
import type { Progress } from "../protocol/jobs.ts";
import { type Bracket, bracketsOf, widthOf } from "./brackets.ts";
import { dropContradictions } from "./contradictions.ts";
import { followHints, type HistoryHints } from "./hints.ts";
import {
  type Knowledge,
  type NonceRange,
  type NonceUse,
  sortedPoints,
  wantedNonces,
} from "./knowledge.ts";
import { planProbes } from "./plan-probes.ts";
import { readReceipts } from "./read-receipts.ts";
import { readSteps } from "./read-steps.ts";
import { probe, refusal, type Search } from "./search.ts";
import type { Step } from "./wallet-block.ts";

/** Bounds the work and the memory that a wallet with endless CREATEs or authorizations can take. */
const MAX_OTHER_NONCES = 50_000;

export interface FindOptions {
  /** The block before the window's first. */
  startBlock: number;
  maxTransactions: number;
  hints: HistoryHints | undefined;
  onProgress(progress: Progress): void;
  /** Called between rounds of requests, with the oldest nonce that is wanted. */
  onRound(oldestNonce: number): Promise<void>;
}

/** Reads until every nonce of the window, or of its newest transactions, is accounted for. */
export async function findTransactions(
  search: Search,
  options: FindOptions,
): Promise<{ range: NonceRange; sent: NonceUse[] }> {
  const { knowledge, wallet, pinned } = search;
  // Each pass learns something or adds a doubt, and both are bounded.
  for (;;) {
    const range = await readRange(search, options.startBlock);
    if (dropContradictions(search)) continue;

    const wanted = wantedNonces(knowledge, range, options.maxTransactions);
    const oldest = wanted.length < options.maxTransactions ? range.first : defined(wanted[0]);
    if (range.end - oldest - wanted.length > MAX_OTHER_NONCES) {
      throw refusal(search, `over ${MAX_OTHER_NONCES} of its nonces were not used by transactions`);
    }
    await options.onRound(oldest);

    const missing = wanted.filter((nonce) => !knowledge.uses.has(nonce));
    if (missing.length === 0) {
      const sent = wanted.map((nonce) => defined(knowledge.uses.get(nonce)));
      const done = sent.filter((use) => use.outcome).length;
      if (done === sent.length) return { range, sent };
      await readReceipts(search, sent, counter(options, "reading receipts", done, sent.length));
    } else if (search.frame.hasFollowedHints) {
      await bisect(search, missing, wanted.length, options);
    } else {
      options.onProgress({
        stage: FINDING,
        done: wanted.length - missing.length,
        total: wanted.length,
      });
      const blocks = { fromBlock: options.startBlock + 1, toBlock: pinned.number };
      await followHints(search, options.hints, { wallet, ...blocks, nonces: missing });
    }
  }
}

const FINDING = "finding transactions";

/** The nonces at the window's two edges, read unless they are among the points. */
async function readRange(search: Search, startBlock: number): Promise<NonceRange> {
  const { points } = search.knowledge;
  const edges = new Set([startBlock, search.pinned.number]);
  const unknown = [...edges].filter((block) => !points.has(block));
  if (unknown.length > 0) await probe(search, unknown);
  return {
    first: defined(points.get(startBlock)).nonce,
    end: defined(points.get(search.pinned.number)).nonce,
  };
}

/** One round of probes or, once each missing nonce is down to one block, those blocks. */
async function bisect(search: Search, missing: number[], total: number, options: FindOptions) {
  const { knowledge, pinned } = search;
  const brackets = bracketsOf(sortedPoints(knowledge), missing);
  const probes = planProbes(brackets, locatedNonces(knowledge));
  if (probes.length === 0) {
    const steps = stepsOf(brackets);
    await readSteps(search, steps, counter(options, "reading blocks", 0, steps.length));
    return;
  }
  // A nonce counts as found in part, by how many of its halvings are behind it.
  const halvingsLeft = brackets.reduce((sum, bracket) => sum + Math.log2(widthOf(bracket)), 0);
  const left = halvingsLeft / Math.log2(pinned.number - options.startBlock);
  options.onProgress({ stage: FINDING, done: Math.max(0, Math.floor(total - left)), total });
  await probe(search, probes);
}

function locatedNonces({ uses }: Knowledge): Map<number, number> {
  return new Map([...uses.values()].map((use) => [use.nonce, use.block.number]));
}

function stepsOf(brackets: readonly Bracket[]): Step[] {
  const byBlock = new Map(brackets.map((bracket) => [bracket.high.block, bracket]));
  return [...byBlock].map(([block, { low, high }]) => ({
    block,
    first: low.nonce,
    end: high.nonce,
  }));
}

function counter(options: FindOptions, stage: string, alreadyDone: number, total: number) {
  let done = alreadyDone;
  return () => options.onProgress({ stage, done: ++done, total });
}
