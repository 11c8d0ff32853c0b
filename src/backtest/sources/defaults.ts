import { type ChainId, ETHEREUM } from "../../protocol/chains.ts";

export const DEFAULT_SOURCIFY_URL = "https://sourcify.dev/server";

/** Etherscan-style APIs that need no key. Base has none. */
export const DEFAULT_EXPLORER_URLS: Partial<Record<ChainId, string>> = {
  [ETHEREUM]: "https://api.routescan.io/v2/network/mainnet/evm/1/etherscan/api",
};

const GITHUB = "https://raw.githubusercontent.com";

/** As `name=url` or `name:field=url`. The names are part of reports, and so of their hashes. */
export const DEFAULT_LISTS = [
  `mew-darklist:address=${GITHUB}/MyEtherWallet/ethereum-lists/master/src/addresses/addresses-darklist.json`,
  `ofac=${GITHUB}/0xB10C/ofac-sanctioned-digital-currency-addresses/lists/sanctioned_addresses_ETH.txt`,
  `scamsniffer:address=${GITHUB}/scamsniffer/scam-database/main/blacklist/all.json`,
] as const;
