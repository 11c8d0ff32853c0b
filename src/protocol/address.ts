import { getAddress } from "viem/utils";
import * as z from "zod";
import type { Hex } from "../core/hash.ts";
import { CHAINS, type ChainId, findChain } from "./chains.ts";

/** Always in lower case, so that `===` compares addresses. Pages show them checksummed. */
export type Address = Hex;

export interface AddressInput {
  address: Address;
  /** Set when the text named a chain, as in `base:0x…`. */
  chainId?: ChainId;
}

export function lowerAddress(address: string): Address {
  return address.toLowerCase() as Address;
}

/** Reads an address as a person gives it, or says what is wrong with it. */
export function parseAddress(text: string): AddressInput | { error: string } {
  const match = /^(?:(?:eip155:)?([a-z0-9]+):)?0x([0-9a-f]*)$/i.exec(text.trim());
  if (!match) return { error: "An address is 0x followed by 40 hex digits." };

  const [, chain, digits = ""] = match;
  if (digits.length !== 40) {
    return { error: `An address has 40 hex digits after 0x, and this has ${digits.length}.` };
  }
  const address = lowerAddress(`0x${digits}`);
  const isMixedCase = /[a-f]/.test(digits) && /[A-F]/.test(digits);
  if (isMixedCase && getAddress(address) !== `0x${digits}`) {
    return { error: "The address's checksum is wrong, which suggests a typo. Copy it again." };
  }
  if (chain === undefined) return { address };

  const chainId = findChain(chain);
  if (chainId === undefined) return { error: "The address names an unknown chain." };
  return { address, chainId };
}

/** Why the address cannot be used on this chain, if its prefix names another. */
export function chainConflict(input: AddressInput, chainId: ChainId): string | undefined {
  if (input.chainId === undefined || input.chainId === chainId) return undefined;
  return `The address is marked as on ${CHAINS[input.chainId].label}, but this request is for ${CHAINS[chainId].label}.`;
}

/** An address as users give it. */
export const addressInput = z
  .string()
  .transform((text, context) => {
    const parsed = parseAddress(text);
    if (!("error" in parsed)) return parsed;
    context.addIssue(parsed.error);
    return z.NEVER;
  })
  .meta({
    description: "An address in any letter case, bare or as `base:0x…` or `eip155:8453:0x…`",
  });
