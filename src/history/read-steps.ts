import { zeroAddress } from "viem";
import { codeAt, nonceAt } from "../rpc/requests.ts";
import { accountKindOf } from "./account-kind.ts";
import { growingParts } from "./growing-parts.ts";
import type { Sighting } from "./knowledge.ts";
import { doubt, learn, type Search } from "./search.ts";
import {
  isSignedBy,
  type SentInBlock,
  type Step,
  transactionCountOf,
  type WalletBlock,
  walletBlock,
} from "./wallet-block.ts";

/** A block's gas allows a few thousand CREATEs. A larger step is a wrong answer. */
const MAX_STEP_NONCES = 100_000;

/** Fetches the blocks where the nonce rose, and accounts for every nonce that each one used. */
export async function readSteps(
  search: Search,
  steps: readonly Step[],
  onBlock: () => void,
): Promise<void> {
  const { reader, chainId, wallet } = search;
  for (const part of growingParts(steps)) {
    const unclear: WalletBlock[] = [];
    await reader.readAll(
      part.map((step) => walletBlock(chainId, wallet, step)),
      (block) => {
        const sent = placeSent(block.step, block.sent);
        if (sent?.size === block.step.end - block.step.first) learnStep(search, block, sent);
        else unclear.push(block);
        onBlock();
      },
    );
    for (const block of unclear) await settle(search, block);
  }
}

/** Gives each sent transaction its nonce, or null when they do not fit the step. */
function placeSent(step: Step, sent: readonly SentInBlock[]): Map<number, Sighting> | null {
  const placed = new Map<number, Sighting>();
  let next = step.first;
  for (const [position, { nonce: reported, sighting }] of sent.entries()) {
    const latest = step.end - (sent.length - position);
    const fits = reported !== null && reported >= next && reported <= latest;
    // A deposit is not signed with a nonce: it takes the next one, whatever a node reports.
    if (!fits && (!sighting.isDeposit || next > latest)) return null;
    const nonce = fits ? reported : next;
    placed.set(nonce, sighting);
    next = nonce + 1;
  }
  return placed;
}

function learnStep(search: Search, block: WalletBlock, sent: Map<number, Sighting>): void {
  for (let nonce = block.step.first; nonce < block.step.end; nonce++) {
    learn(search, { nonce, block: block.ref, sent: sent.get(nonce) ?? null });
  }
}

async function settle(search: Search, block: WalletBlock): Promise<void> {
  const { step } = block;
  const isPossible = step.end - step.first <= MAX_STEP_NONCES;
  const sent = isPossible ? placeSent(step, block.sent) : null;
  const nonce = sent ? await findUnexplained(search, block, sent) : step.first;
  if (sent && nonce === undefined) {
    learnStep(search, block, sent);
    return;
  }
  search.knowledge.points.delete(step.block - 1);
  search.knowledge.points.delete(step.block);
  doubt(search, step.block, `nothing in block ${step.block} accounts for nonce ${nonce}`);
}

/** The first nonce of the step that no transaction, authorization or CREATE can have used. */
async function findUnexplained(
  search: Search,
  block: WalletBlock,
  sent: Map<number, Sighting>,
): Promise<number | undefined> {
  const { reader, wallet } = search;
  const { step } = block;
  const others = Array.from({ length: step.end - step.first }, (_, i) => step.first + i).filter(
    (nonce) => !sent.has(nonce),
  );
  if (!(await isConfirmed(search, block))) return others[0];

  let isDelegated: boolean | undefined;
  for (const nonce of others) {
    const delegate = await findDelegate(search, block, nonce);
    if (delegate !== undefined) {
      isDelegated = delegate !== zeroAddress;
      continue;
    }
    // A CREATE leaves no trace in a block. Only code can make one, and only delegation gives code.
    isDelegated ??= accountKindOf(await reader.read(codeAt(wallet, step.block - 1))) !== "eoa";
    if (!isDelegated) return nonce;
  }
  return undefined;
}

/**
 * To say that no transaction used a nonce is to trust that the step is real and the block whole,
 * so both are asked for a second time.
 */
async function isConfirmed({ reader, wallet }: Search, block: WalletBlock): Promise<boolean> {
  const { step } = block;
  if (block.transactionCount === 0) return false;
  const [first, end, transactionCount] = await reader.readAll([
    nonceAt(wallet, step.block - 1),
    nonceAt(wallet, step.block),
    transactionCountOf(step.block),
  ]);
  return first === step.first && end === step.end && transactionCount === block.transactionCount;
}

async function findDelegate({ wallet }: Search, block: WalletBlock, nonce: number) {
  for (const authorization of block.authorizations) {
    if (authorization.nonce !== nonce) continue;
    if (await isSignedBy(authorization, wallet)) return authorization.address;
  }
  return undefined;
}
