import { type Address, parseAddress } from "../protocol/address.ts";
import { parseAgentId } from "../protocol/agent-id.ts";
import { CHAIN_IDS } from "../protocol/chains.ts";
import { wordsOf } from "./name-words.ts";
import { registryOrdinal } from "./ordinal.ts";

export type Search =
  | { kind: "all" }
  | { kind: "id"; agentId: string }
  | { kind: "address"; address: Address }
  /** A number may be a name, or the token number of the agents at `ordinals`. */
  | { kind: "name"; words: string[]; ordinals: number[] };

const MAX_WORDS = 8;

/** Any text is a search, except a whole address that is mistyped. */
export function parseSearch(query: string): Search | { error: string } {
  const text = query.trim();
  if (text === "") return { kind: "all" };

  const id = parseAgentId(text);
  if ("agentId" in id) return { kind: "id", agentId: id.agentId };
  if (/^acp:\w+:0x[0-9a-f]{40}$/i.test(text)) return id;

  if (/^(?:\w+:){0,2}0x[0-9a-f]{40}$/i.test(text)) {
    const parsed = parseAddress(text);
    return "error" in parsed ? parsed : { kind: "address", address: parsed.address };
  }
  const [, digits] = /^#?(\d{1,12})$/.exec(text) ?? [];
  const ordinals = digits
    ? CHAIN_IDS.map((chainId) => registryOrdinal(chainId, Number(digits)))
    : [];
  return { kind: "name", words: wordsOf(text).slice(0, MAX_WORDS), ordinals };
}
