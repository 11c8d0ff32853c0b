import { secp256k1 } from "@noble/curves/secp256k1.js";
import { hexToBytes, keccak256 } from "viem";
import { privateKeyToAddress, signTransaction } from "viem/accounts";
import * as z from "zod";
import type { Hex } from "../core/hash.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { SEPOLIA } from "../protocol/chains.ts";
import type { Call } from "./eas.ts";
import type { Fees } from "./fees.ts";

/** No message repeats the key. */
export const attesterKeySchema = z
  .string()
  .trim()
  .regex(/^(0x)?[0-9a-f]{64}$/i, "must be a private key of 64 hex digits")
  .transform((text): Hex => `0x${text.slice(-64).toLowerCase()}`)
  .pipe(z.custom<Hex>(isPrivateKey, "is not a valid secp256k1 private key"));

export interface Signer {
  address: Address;
  sign(call: Call, terms: Fees & { nonce: number; gas: bigint }): Promise<{ raw: Hex; hash: Hex }>;
}

/** The chain id is part of what is signed, so no other chain would accept these transactions. */
export function createSigner(privateKey: Hex): Signer {
  return {
    address: lowerAddress(privateKeyToAddress(privateKey)),
    async sign({ to, data }, terms) {
      const transaction = { type: "eip1559", chainId: SEPOLIA, to, data, ...terms } as const;
      const raw = await signTransaction({ privateKey, transaction });
      return { raw, hash: keccak256(raw) };
    },
  };
}

function isPrivateKey(key: unknown): boolean {
  return secp256k1.utils.isValidSecretKey(hexToBytes(key as Hex));
}
