import { parseAbi } from "viem";
import { defined, UnavailableError } from "../core/errors.ts";
import { isContractAt } from "../history/account.ts";
import { type HistorySources, readHistory } from "../history/read-history.ts";
import type { Address } from "../protocol/address.ts";
import { BASE } from "../protocol/chains.ts";
import { PERMIT2 } from "../rpc/address-book.ts";
import { type ContractCall, contractCall, tryCallAt } from "../rpc/contract-call.ts";
import type { BlockRef, ChainReader } from "../rpc/reader.ts";
import { DECODERS, type DecodedAction, type Grant } from "./decode-action.ts";
import { MAX_ACTIONS, SNAPSHOT_VERSION, WINDOW_SECONDS } from "./method.ts";
import { grantsByPair, keptRecipients, pairOf, type Snapshot, takeSnapshot } from "./snapshot.ts";

export interface SnapshotTarget {
  wallet: Address;
  pinned: BlockRef;
  /** The new snapshot uses the same version and scope as this one. */
  baseline: Snapshot | null;
}

/**
 * A baseline that was read with an index needs one again, or its indexed actions would seem to have
 * stopped.
 */
export function lacksIndex({ index }: HistorySources, baseline: Snapshot | null): boolean {
  return baseline !== null && baseline.scope !== "sent" && index === undefined;
}

/**
 * A whole snapshot, or an error. What it learns of recipients goes into `hasCode` as it arrives:
 * to resume, pass that map and the same pinned block again.
 */
export async function readSnapshot(
  sources: HistorySources,
  { wallet, pinned, baseline }: SnapshotTarget,
  hasCode = new Map<Address, boolean>(),
): Promise<Snapshot> {
  const version = baseline?.version ?? SNAPSHOT_VERSION;
  const history = await readHistory(
    baseline?.scope === "sent" ? { ...sources, index: undefined } : sources,
    { chainId: BASE, wallet, pinned },
    {
      windowSeconds: WINDOW_SECONDS,
      maxActions: MAX_ACTIONS,
      isSentOnly: version === 1,
      decode: (action) => DECODERS[version](wallet, action),
    },
  );
  const recipients = keptRecipients(history.actions);
  const unread = recipients.filter((address) => !hasCode.has(address));
  await sources.reader.readAll(
    unread.map((address) => isContractAt(address, pinned.number)),
    (isContract, index) => {
      hasCode.set(defined(unread[index]), isContract);
      sources.onProgress?.({
        stage: "finding contracts",
        done: hasCode.size,
        total: recipients.length,
      });
    },
  );
  const snapshot = takeSnapshot(version, history, hasCode);
  if (baseline?.version !== 1) return snapshot;

  const renewed = renewedLimits(baseline, history.actions);
  const earlier = await readAllowances(sources.reader, wallet, renewed, baseline.blockNumber);
  const approvals = snapshot.approvals.map((approval) => ({
    ...approval,
    allowanceAtBaseline: earlier.get(pairOf(approval)),
  }));
  return { ...snapshot, approvals };
}

/** Each pair's last grant, where it is newer than the baseline and both are limited. */
function renewedLimits(baseline: Snapshot, actions: readonly DecodedAction[]): Grant[] {
  const limited = baseline.approvals.filter(({ scope }) => scope === "limited");
  const grants = grantsByPair(actions);
  return limited
    .flatMap((approval) => grants.get(pairOf(approval))?.[0] ?? [])
    .filter(({ scope, blockNumber }) => scope === "limited" && blockNumber > baseline.blockNumber);
}

const MAX_ALLOWANCES_READ = 100;
const ALLOWANCE_GAS = 200_000;
const TOKEN_ABI = parseAbi(["function allowance(address, address) view returns (uint256)"]);
/** It also returns an expiry and a nonce. */
const PERMIT2_ABI = parseAbi([
  "function allowance(address, address, address) view returns (uint160)",
]);

/** A baseline of version 1 holds no amounts, but it holds its block. Null for one that is not read. */
async function readAllowances(
  reader: ChainReader,
  wallet: Address,
  grants: readonly Grant[],
  block: number,
): Promise<Map<string, string | null>> {
  const functionName = "allowance";
  const callFor = ({ via, token, spender }: Grant): ContractCall<bigint> =>
    via === "permit2"
      ? contractCall({
          address: PERMIT2,
          abi: PERMIT2_ABI,
          functionName,
          args: [wallet, token, spender],
        })
      : contractCall({ address: token, abi: TOKEN_ABI, functionName, args: [wallet, spender] });
  const requests = grants
    .slice(0, MAX_ALLOWANCES_READ)
    .map((grant) => tryCallAt(callFor(grant), { block, gas: ALLOWANCE_GAS }));

  // An endpoint that serves the window may not reach back to the baseline. A note then says so.
  const outcomes = await reader.readAll(requests).catch((error: unknown) => {
    if (error instanceof UnavailableError) return [];
    throw error;
  });
  return new Map(
    grants.map((grant, index) => {
      const outcome = outcomes[index];
      return [pairOf(grant), outcome?.ok ? `${outcome.value}` : null];
    }),
  );
}
