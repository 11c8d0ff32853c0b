import * as z from "zod";
import { type Address, parseAddress } from "./address.ts";
import { type ChainId, findChain } from "./chains.ts";

export const REGISTRIES = ["erc8004", "acp"] as const;

export function registryAgentId(chainId: ChainId, tokenId: number | bigint): string {
  return `erc8004:${chainId}:${tokenId}`;
}

export function acpAgentId(chainId: ChainId, provider: Address): string {
  return `acp:${chainId}:${provider}`;
}

/** Reads an agent's id as a person gives it, into its one stored form. */
export function parseAgentId(text: string): { agentId: string } | { error: string } {
  const [, registry, chain = "", rest = ""] =
    /^(erc8004|acp):(\w+):(\w+)$/i.exec(text.trim()) ?? [];
  if (registry === undefined) {
    return { error: "An agent's id is erc8004:<chainId>:<number> or acp:<chainId>:<address>." };
  }
  const chainId = findChain(chain);
  if (chainId === undefined) return { error: "The id names an unknown chain. Use 8453 or 1." };

  if (registry.toLowerCase() === "acp") {
    const parsed = parseAddress(rest);
    return "error" in parsed ? parsed : { agentId: acpAgentId(chainId, parsed.address) };
  }
  if (!/^\d{1,78}$/.test(rest)) return { error: "An ERC-8004 id ends in a whole number." };
  return { agentId: registryAgentId(chainId, BigInt(rest)) };
}

export const agentIdSchema = z.string().meta({ example: "erc8004:8453:7" });

/** An agent's id as users give it. */
export const agentIdInput = z
  .string()
  .transform((text, context) => {
    const parsed = parseAgentId(text);
    if ("agentId" in parsed) return parsed.agentId;
    context.addIssue(parsed.error);
    return z.NEVER;
  })
  .meta({
    description: "`erc8004:<chainId>:<number>` or `acp:<chainId>:<address>`",
    example: "erc8004:8453:7",
  });
