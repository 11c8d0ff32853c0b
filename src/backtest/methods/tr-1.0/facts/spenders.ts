import { isContractAt } from "../../../../history/account.ts";
import type { History } from "../../../../history/action.ts";
import type { Address } from "../../../../protocol/address.ts";
import type { SpenderKind } from "../../../../protocol/report-checks.ts";
import type { FactStore } from "../../../../rpc/fact-store.ts";
import { type ContractSources, readVerification } from "../../../sources/contracts.ts";
import type { Facts } from "../checks/facts.ts";

/** A listed spender costs the most whatever it is, so nothing more is asked about it. */
export async function readSpenderKinds(
  sources: ContractSources,
  store: FactStore,
  history: Pick<History<never>, "chainId" | "to">,
  spenders: readonly Address[],
  listMatches: Facts["listMatches"],
): Promise<Facts["spenderKinds"]> {
  const unlisted = spenders.filter((spender) => !listMatches.has(spender));
  const contracts = await findContracts(sources, store, history, unlisted);
  const verified = await readVerification(sources, history.chainId, contracts, history.to.number);
  const kindOf = (spender: Address): SpenderKind => {
    if (listMatches.has(spender)) return "listed";
    if (!verified.has(spender)) return "eoa";
    return verified.get(spender) ? "verified-contract" : "unverified-contract";
  };
  return new Map(spenders.map((spender) => [spender, kindOf(spender)]));
}

/**
 * A contract stays a contract, but an address without code can gain some, so it is read at each
 * pinned block.
 */
async function findContracts(
  sources: ContractSources,
  store: FactStore,
  { chainId, to: pinned }: Pick<History<never>, "chainId" | "to">,
  addresses: readonly Address[],
): Promise<Address[]> {
  const cached = await sources.contracts.get(chainId, addresses);
  const known = new Set(
    cached.filter(({ seenAtBlock }) => seenAtBlock <= pinned.number).map(({ address }) => address),
  );
  const unknown = addresses.filter((address) => !known.has(address));
  const isContract = await store.answer(
    "looking up spenders",
    unknown.map((address) => ({
      key: `contract:${pinned.hash}:${address}`,
      request: isContractAt(address, pinned.number),
    })),
  );
  return [...known, ...unknown.filter((_, index) => isContract[index])];
}
