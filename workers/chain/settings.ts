import type * as z from "zod";
import { DEFAULT_RPC_URLS } from "../../src/chain/rpc/default-endpoints.ts";
import { type Endpoint, endpointSchema } from "../../src/chain/rpc/endpoint.ts";
import { assert } from "../../src/core/errors.ts";
import { BASE, ETHEREUM, SEPOLIA } from "../../src/protocol/chains.ts";
import { integerSetting, listSetting } from "../setting-types.ts";

export const chainSettings = {
  BASE_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[BASE]).meta({
    description: "Base JSON-RPC endpoints, best first. At least one must serve old state",
  }),
  ETHEREUM_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[ETHEREUM]).meta({
    description: "Ethereum JSON-RPC endpoints, best first. At least one must serve old state",
  }),
  SEPOLIA_RPC_URLS: listSetting(endpointSchema, DEFAULT_RPC_URLS[SEPOLIA]).meta({
    description: "Sepolia JSON-RPC endpoints, for attestations",
  }),
  DAILY_CALL_BUDGET: integerSetting(1_000_000).meta({
    description: "RPC calls a UTC day on each chain. The backlog stops at 80%; closes never stop",
  }),
};

type ChainSettings = z.output<z.ZodObject<typeof chainSettings>>;

export function endpointsOf(settings: ChainSettings, chainId: number): Endpoint[] {
  if (chainId === BASE) return settings.BASE_RPC_URLS;
  if (chainId === ETHEREUM) return settings.ETHEREUM_RPC_URLS;
  assert(chainId === SEPOLIA, `chain ${chainId} is known`);
  return settings.SEPOLIA_RPC_URLS;
}
