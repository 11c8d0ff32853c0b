import { CHAINS, findChain, SEPOLIA } from "../../protocol/chains.ts";

export function chainLabel(chainId: number): string {
  const known = findChain(String(chainId));
  if (known !== undefined) return CHAINS[known].label;
  return chainId === SEPOLIA ? "Sepolia" : `chain ${chainId}`;
}

/** A chain's endpoints as errors and health name them, such as `rpc:base`. */
export function rpcSource(chainId: number): string {
  return `rpc:${chainLabel(chainId).toLowerCase()}`;
}
