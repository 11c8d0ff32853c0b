import { secp256k1 } from "@noble/curves/secp256k1.js";
import type { SignedAuthorization } from "viem";
import { privateKeyToAddress, signAuthorization } from "viem/accounts";
import { bytesToHex, concat, hexToBytes, numberToHex } from "viem/utils";
import { type Hex, sha256Hex } from "../../src/core/hash.ts";
import { type Address, lowerAddress } from "../../src/protocol/address.ts";
import type { ChainClient } from "./client.ts";

export const ETHER = 10n ** 18n;

/** Anyone can work these keys out from their labels. They must never hold anything real. */
export function keyOf(label: string): Hex {
  return sha256Hex(`trackrecord local chain: ${label}`);
}

export function addressOf(label: string): Address {
  return lowerAddress(privateKeyToAddress(keyOf(label)));
}

/** An address, and how it signs a hash: with its own key, or as a contract checks by ERC-1271. */
export interface Signer {
  address: Address;
  sign(hash: Hex): Hex;
}

/** Signs as `r`, `s`, `v`. viem's signing is asynchronous, and scripts are plain lists. */
export function signerOf(label: string): Signer {
  const key = hexToBytes(keyOf(label));
  return {
    address: addressOf(label),
    sign(hash) {
      const signed = secp256k1.sign(hexToBytes(hash), key, { prehash: false, format: "recovered" });
      const v = numberToHex(27 + (signed[0] ?? 0));
      return concat([bytesToHex(signed.slice(1)), v]);
    },
  };
}

/** Sends every transaction that sets a chain up. */
export const DEPLOYER = addressOf("deployer");

/** This rewrites the newest block's state, so fund a wallet before its history begins. */
export async function fund(
  chain: ChainClient,
  addresses: readonly Address[],
  balanceWei = 100n * ETHER,
): Promise<void> {
  await Promise.all(addresses.map((one) => chain.rpc("anvil_setBalance", [one, balanceWei])));
}

/** An EIP-7702 authorization. When its signer also sends it, `nonce` is one past the sender's. */
export function authorize(
  label: string,
  terms: { chainId: number; delegate: Address; nonce: number },
): Promise<SignedAuthorization> {
  const { chainId, delegate, nonce } = terms;
  return signAuthorization({ privateKey: keyOf(label), address: delegate, chainId, nonce });
}
