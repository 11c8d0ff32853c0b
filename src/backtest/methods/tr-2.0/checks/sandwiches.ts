import { defined } from "../../../../core/errors.ts";
import type { Hex } from "../../../../core/hash.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { Finding } from "../../../../protocol/report-checks.ts";
import type { BlockSwap } from "../../../../venues/types.ts";
import type { Conduct, ValuedAction } from "../conduct.ts";
import { LOOKUPS } from "../constants.ts";
import { evidenceOf } from "./evidence.ts";
import { poolAddress } from "./replay.ts";

/** The first of a trade's swaps that one other sender traded around, in the same block. */
export async function findSandwich(
  { chain, history }: Conduct,
  action: ValuedAction,
): Promise<Finding<"swaps"> | undefined> {
  const { swaps } = defined(action.exchange);
  if (swaps.length === 0) return undefined;
  const inBlock = await chain.blockSwaps(action, swaps);

  let searchesLeft: number = LOOKUPS.sandwichPools;
  for (const own of swaps) {
    const others = inBlock.filter(({ pool }) => pool === own.pool);
    const before = others.filter(({ txIndex }) => txIndex < action.txIndex);
    const after = others.filter(({ txIndex }) => txIndex > action.txIndex);
    const near = [...before.slice(-LOOKUPS.neighbours), ...after.slice(0, LOOKUPS.neighbours)];
    const isPossible =
      before.some(({ zeroForOne }) => zeroForOne === own.zeroForOne) &&
      after.some(({ zeroForOne }) => zeroForOne !== own.zeroForOne);
    if (!isPossible || searchesLeft-- <= 0) continue;

    const senders = await chain.senders([...new Set(near.map(({ txHash }) => txHash))]);
    const around = roundTrips(near, senders).find(
      ({ opening, closing, sender }) =>
        sender !== history.wallet &&
        opening.zeroForOne === own.zeroForOne &&
        opening.txIndex < action.txIndex &&
        closing.txIndex > action.txIndex,
    );
    if (around === undefined) continue;
    return {
      kind: "sandwich",
      summary: "One sender traded the same way just before this swap, and back just after it.",
      ...evidenceOf([action]),
      txHashes: [around.opening.txHash, action.txHash, around.closing.txHash],
      logIndex: own.position,
      pool: poolAddress(chain.chainId, own),
      sender: around.sender,
    };
  }
  return undefined;
}

/** Each leg is used once, so a swap between two whole sandwiches is in neither. */
function roundTrips(swaps: readonly BlockSwap[], senders: ReadonlyMap<Hex, Address>) {
  const open = new Map<Address, BlockSwap>();
  const trips = [];
  for (const swap of swaps) {
    const sender = defined(senders.get(swap.txHash));
    const opening = open.get(sender);
    if (opening === undefined) open.set(sender, swap);
    else if (opening.zeroForOne !== swap.zeroForOne) {
      trips.push({ opening, closing: swap, sender });
      open.delete(sender);
    }
  }
  return trips;
}
