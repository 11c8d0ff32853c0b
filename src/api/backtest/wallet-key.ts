import type { WalletKey } from "../../backtest/pipeline/store/wallets.ts";
import { chainConflict } from "../../protocol/address.ts";
import type { WalletParams } from "../../protocol/backtest.ts";
import { malformed, ProblemError } from "../../protocol/problem.ts";

export function walletKey({ chain, address }: WalletParams): WalletKey {
  const message = chainConflict(address, chain);
  if (message) throw new ProblemError(malformed([{ field: "address", message }]));
  return { chainId: chain, address: address.address };
}
