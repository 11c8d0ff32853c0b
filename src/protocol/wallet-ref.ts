import * as z from "zod";
import { type AddressInput, parseAddress } from "./address.ts";
import { parseAgentId } from "./agent-id.ts";

/** A wallet, named by its address or by the id of an agent that uses it. */
export type WalletRef = AddressInput | { agentId: string };

/** Reads an address or an agent's id as it is copied from a sheet or a chat. */
export function parseWalletRef(copied: string): WalletRef | { error: string } {
  const text = copied
    .replace(/\p{Cf}/gu, "")
    .replace(/^[\s"'“”‘’`]+|(?<![\s"'“”‘’`])[\s"'“”‘’`]+$/g, "");
  if (text === "") return { error: "There is no address or agent id here." };
  if (/^(erc8004|acp):/i.test(text)) return parseAgentId(text);
  if (/^[0-9a-f]{40}$/i.test(text)) return parseAddress(`0x${text}`);
  if (/0x/i.test(text)) return parseAddress(text);
  if (/^\d[.,]\d+e\+\d+$/i.test(text)) {
    return { error: "A spreadsheet has turned this into a number. Format the column as text." };
  }
  return { error: "Give an address (0x and 40 hex digits) or an agent's id (erc8004:8453:7)." };
}

/** The shortest text that `parseWalletRef` reads back as the same. */
export function formatWalletRef(ref: WalletRef): string {
  if ("agentId" in ref) return ref.agentId;
  return ref.chainId === undefined ? ref.address : `${ref.chainId}:${ref.address}`;
}

export const walletRefInput = z.string().transform((text, context): WalletRef => {
  const parsed = parseWalletRef(text);
  if (!("error" in parsed)) return parsed;
  context.addIssue(parsed.error);
  return z.NEVER;
});
