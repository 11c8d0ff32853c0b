import type * as z from "zod";
import { assert } from "../../src/core/errors.ts";
import { type IndexChoice, indexChoiceInput } from "../../src/history/sources/index-choice.ts";
import { BASE, CHAIN_IDS, type ChainId, ETHEREUM, SEPOLIA } from "../../src/protocol/chains.ts";
import { DEFAULT_RPC_URLS, type Endpoint, endpointSchema } from "../../src/rpc/endpoint.ts";
import { integerSetting, listSetting } from "../setting-types.ts";

export const chainSettings = {
  BASE_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[BASE]),
  ETHEREUM_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[ETHEREUM]),
  SEPOLIA_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[SEPOLIA]),
  // Their default follows NETWORK.
  BASE_INDEX_URL: indexChoiceInput.optional(),
  ETHEREUM_INDEX_URL: indexChoiceInput.optional(),
  DAILY_CALL_BUDGET: integerSetting(1_000_000),
  CLIENT_SHARE_PERCENT: integerSetting(20, 1),
};

type ChainSettings = z.output<z.ZodObject<typeof chainSettings>>;

export function endpointsOf(settings: ChainSettings, chainId: number): Endpoint[] {
  if (chainId === BASE) return settings.BASE_RPC_URLS;
  if (chainId === ETHEREUM) return settings.ETHEREUM_RPC_URLS;
  assert(chainId === SEPOLIA, `chain ${chainId} is known`);
  return settings.SEPOLIA_RPC_URLS;
}

/** Nothing is read or graded unasked on a chain that has no endpoint. */
export function servedChains(settings: ChainSettings): ChainId[] {
  return CHAIN_IDS.filter((chainId) => endpointsOf(settings, chainId).length > 0);
}

/** The public index knows nothing of a local chain. */
export function indexOf(
  settings: ChainSettings & { NETWORK: string },
  chainId: ChainId,
): IndexChoice {
  const given = chainId === BASE ? settings.BASE_INDEX_URL : settings.ETHEREUM_INDEX_URL;
  return given ?? (settings.NETWORK === "local" ? "none" : "public");
}
