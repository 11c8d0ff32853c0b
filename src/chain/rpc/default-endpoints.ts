import { BASE, ETHEREUM, SEPOLIA } from "../../protocol/chains.ts";

/** Keyless public endpoints that are reported to serve old state. */
export const DEFAULT_RPC_URLS = {
  [BASE]: [
    "https://base.gateway.tenderly.co",
    "https://base.api.pocket.network",
    "https://mainnet.base.org",
    "https://base.drpc.org",
  ],
  [ETHEREUM]: [
    "https://gateway.tenderly.co/public/mainnet",
    "https://rpc.mevblocker.io",
    "https://eth.drpc.org",
  ],
  [SEPOLIA]: ["https://ethereum-sepolia-rpc.publicnode.com", "https://sepolia.gateway.tenderly.co"],
} as const;
