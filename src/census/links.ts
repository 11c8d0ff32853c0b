import { hashMessage, parseAbi, recoverMessageAddress } from "viem";
import type { Hex } from "../core/hash.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import { contractCall, tryCallAt } from "../rpc/contract-call.ts";
import type { ChainReader } from "../rpc/reader.ts";

export interface LinkTerms {
  network: "mainnet" | "local";
  agentId: string;
  wallet: Address;
  publicKey: Hex;
  linkNonce: number;
}

/** No other signed message starts with this first line. A wallet shows the rest to its holder. */
export function linkMessage(terms: LinkTerms): string {
  return [
    "trackrecord-link-v1",
    "Link this arena key to this agent, until the agent's wallet changes.",
    `Agent: ${terms.agentId}`,
    `Wallet: ${terms.wallet}`,
    `Key: ${terms.publicKey}`,
    `Network: ${terms.network}`,
    `Nonce: ${terms.linkNonce}`,
  ].join("\n");
}

export interface SignedMessage {
  wallet: Address;
  message: string;
  signature: Hex;
}

/** The whole word is compared: an account that echoes its input returns these four bytes too. */
const ERC1271_ABI = parseAbi([
  "function isValidSignature(bytes32 hash, bytes signature) view returns (bytes32)",
]);
const ERC1271_ACCEPTS = "0x1626ba7e".padEnd(66, "0");

/** Enough for a passkey's signature that is checked in Solidity. */
const ERC1271_GAS = 2_000_000;

/** EIP-191, for a wallet that has a private key. */
export async function isSignedByKeyOf({ wallet, message, signature }: SignedMessage) {
  try {
    return lowerAddress(await recoverMessageAddress({ message, signature })) === wallet;
  } catch {
    return false;
  }
}

/** ERC-1271, for a wallet that has code. */
export async function isAcceptedByContract(reader: ChainReader, signed: SignedMessage) {
  const call = contractCall({
    address: signed.wallet,
    abi: ERC1271_ABI,
    functionName: "isValidSignature",
    args: [hashMessage(signed.message), signed.signature],
  });
  const answer = await reader.read(tryCallAt(call, { block: "latest", gas: ERC1271_GAS }));
  return answer.ok && answer.value === ERC1271_ACCEPTS;
}
