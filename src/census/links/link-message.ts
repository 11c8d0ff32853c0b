import type { Hex } from "../../core/hash.ts";
import type { Address } from "../../protocol/address.ts";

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
