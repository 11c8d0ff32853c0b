import { getCreateAddress } from "viem/utils";
import { chunk } from "../core/chunk.ts";
import { defined, UnavailableError } from "../core/errors.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { MULTICALL3 } from "../rpc/address-book.ts";
import { multicallAt } from "../rpc/contract-call.ts";
import type { ChainReader } from "../rpc/reader.ts";
import { nonceAt } from "../rpc/requests.ts";

export interface KnownNonce {
  address: Address;
  nonce: number;
}

/** Runs CREATE and returns the new address, which follows from the account's nonce. */
const REVEAL_NONCE = "0x600060006000f060005260206000f3";

/** About 9M gas, under the caps that endpoints put on a call. */
const WALLETS_A_CALL = 250;
const GAS_A_WALLET = 50_000;
const BASE_GAS = 100_000;
/** With fewer, the call and its check cost no less than asking for each nonce. */
const FEWEST_WALLETS = 4;

/** The wallets whose nonce at `block` is not the one given. */
export async function findChangedWallets(
  reader: ChainReader,
  block: number,
  wallets: readonly KnownNonce[],
): Promise<Set<Address>> {
  const changed: Address[] = [];
  for (const group of chunk(wallets, WALLETS_A_CALL)) {
    const unchanged = await findUnchanged(reader, block, group);
    const rest = group.filter((wallet) => !unchanged.has(wallet));
    changed.push(...(await askEach(reader, block, rest)));
  }
  return new Set(changed);
}

/**
 * Those that the many-nonces call shows to be unchanged. A mismatch proves nothing, as a precompile
 * or an endpoint that ignores the override gives one too.
 */
async function findUnchanged(
  reader: ChainReader,
  block: number,
  wallets: readonly KnownNonce[],
): Promise<Set<KnownNonce>> {
  // Overriding Multicall3's own code would end the call.
  const asked = wallets.filter(({ address }) => address !== MULTICALL3);
  if (asked.length < FEWEST_WALLETS) return new Set();
  const created = await readCreateAddresses(reader, block, asked);
  const unchanged = asked.filter(({ address, nonce }, index) => {
    const expected = getCreateAddress({ from: address, nonce: BigInt(nonce) });
    return created[index] === lowerAddress(expected);
  });
  if (unchanged.length === 0) return new Set();

  // An endpoint that forgets nonces in an override would still be right about a nonce of zero.
  const witness = unchanged.reduce((best, wallet) => (wallet.nonce > best.nonce ? wallet : best));
  const isTrusted = (await askEach(reader, block, [witness])).length === 0;
  return new Set(isTrusted && witness.nonce > 0 ? unchanged : []);
}

async function readCreateAddresses(
  reader: ChainReader,
  block: number,
  wallets: readonly KnownNonce[],
): Promise<(string | null)[]> {
  const calls = wallets.map(({ address }) => ({
    to: address,
    data: "0x" as const,
    decode: (word: string) => `0x${word.slice(-40)}`,
  }));
  const request = multicallAt(calls, {
    block,
    gas: BASE_GAS + wallets.length * GAS_A_WALLET,
    codeOverrides: Object.fromEntries(wallets.map(({ address }) => [address, REVEAL_NONCE])),
  });
  try {
    const outcomes = await reader.read({ ...request, onRevert: () => [], onUnsupported: () => [] });
    return outcomes.map((outcome) => (outcome.ok ? outcome.value : null));
  } catch (error) {
    if (error instanceof UnavailableError) return [];
    throw error;
  }
}

async function askEach(reader: ChainReader, block: number, wallets: readonly KnownNonce[]) {
  const nonces = await reader.readAll(wallets.map(({ address }) => nonceAt(address, block)));
  return wallets
    .filter(({ nonce }, index) => defined(nonces[index]) !== nonce)
    .map(({ address }) => address);
}
