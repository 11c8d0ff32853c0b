import { getCareer } from "../../api/arena/career.ts";
import { getReport, getStanding } from "../../api/backtest/reports.ts";
import type { Services } from "../../api/services.ts";
import type { Hex } from "../../core/hash.ts";
import { type AddressInput, parseAddress } from "../../protocol/address.ts";
import { parseAgentId } from "../../protocol/agent-id.ts";
import { BASE, CHAIN_IDS } from "../../protocol/chains.ts";
import { refuse } from "../../protocol/problem.ts";
import { hexInput } from "../../protocol/scalars.ts";
import { paths } from "../paths.ts";
import { unless } from "../respond.tsx";

/** Shorter hex may well be a name, such as 0xDEAD. */
const MEANT_AS_ADDRESS = /^(?:\w+:){0,2}0x\w{30,}$/i;
const MEANT_AS_AGENT_ID = /^(?:erc8004|acp):/i;

/** The one page that an id, a hash or an address names. Any other text is a name to look for. */
export async function findDestination(services: Services, text: string) {
  if (MEANT_AS_AGENT_ID.test(text)) {
    const id = parseAgentId(text);
    return "error" in id ? refuse("malformed", id.error) : paths.agent(id.agentId);
  }
  const hash = hexInput(32).safeParse(text);
  if (hash.success) return pageOfHash(services, hash.data);

  if (!MEANT_AS_ADDRESS.test(text)) return undefined;
  const input = parseAddress(text);
  return "error" in input ? refuse("malformed", input.error) : pageOfAddress(services, input);
}

async function pageOfHash(services: Services, hash: Hex): Promise<string> {
  if (await getReport(services, hash).catch(unless("not-found"))) return paths.report(hash);
  if (await getCareer(services, { params: { publicKey: hash } }).catch(unless("not-found"))) {
    return paths.career(hash);
  }
  const detail =
    "No report here has that hash, and no Arena entry has it as its key. If it is a transaction's hash, search for the sender's address.";
  return refuse("not-found", detail);
}

/** Base, unless the text names a chain or the wallet has a score only on another. */
async function pageOfAddress(services: Services, { address, chainId }: AddressInput) {
  if (chainId !== undefined) return paths.wallet({ chainId, address });
  const standings = await Promise.all(
    CHAIN_IDS.map((each) => getStanding(services, { chainId: each, address })),
  );
  const scored = standings.find(({ score }) => score !== null);
  return paths.wallet({ chainId: scored?.chainId ?? BASE, address });
}
