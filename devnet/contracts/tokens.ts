import { parseUnits } from "viem/utils";
import type { Address } from "../../src/protocol/address.ts";
import type { ChainId } from "../../src/protocol/chains.ts";
import { CONTRACTS, PERMIT2 } from "../../src/rpc/address-book.ts";
import type { ChainClient } from "../chain/client.ts";
import type { Call } from "../chain/mine.ts";
import { compiled } from "./compile.ts";
import { callTo, placeContracts } from "./place.ts";

export interface Token {
  symbol: string;
  address: Address;
  decimals: number;
}

export const UNLIMITED = 2n ** 256n - 1n;
export const PERMIT2_UNLIMITED = 2n ** 160n - 1n;
const NEVER_EXPIRES = 2 ** 48 - 1;

export function wethOn(chainId: ChainId): Token {
  return { symbol: "WETH", address: CONTRACTS[chainId].weth, decimals: 18 };
}

export function usdcOn(chainId: ChainId): Token {
  return { symbol: "USDC", address: CONTRACTS[chainId].usdc, decimals: 6 };
}

/** Whole tokens in the token's smallest unit. */
export function units(token: Token, amount: number): bigint {
  return parseUnits(amount.toFixed(Math.min(token.decimals, 8)), token.decimals);
}

/** ERC-20 tokens that anyone may mint. */
export function deployTokens(chain: ChainClient, tokens: readonly Token[]): Promise<void> {
  const artifact = compiled("Token");
  return placeContracts(
    chain,
    tokens.map(({ address, symbol, decimals }) => ({
      address,
      artifact,
      args: [symbol, decimals],
    })),
  );
}

export function mint(token: Token, to: Address, amount: bigint): Call {
  return callTo(token.address, compiled("Token"), "mint", [to, amount]);
}

export function transfer(token: Token, to: Address, amount: bigint): Call {
  return callTo(token.address, compiled("Token"), "transfer", [to, amount]);
}

export function approve(token: Token, spender: Address, amount: bigint): Call {
  return callTo(token.address, compiled("Token"), "approve", [spender, amount]);
}

export function deployPermit2(chain: ChainClient): Promise<void> {
  return placeContracts(chain, [{ address: PERMIT2, artifact: compiled("Permit2Events") }]);
}

export function permit2Approve(token: Token, spender: Address, amount: bigint): Call {
  const args = [token.address, spender, amount, NEVER_EXPIRES];
  return callTo(PERMIT2, compiled("Permit2Events"), "approve", args);
}

export function permit2Permit(token: Token, spender: Address, amount: bigint): Call {
  const args = [token.address, spender, amount, NEVER_EXPIRES];
  return callTo(PERMIT2, compiled("Permit2Events"), "permit", args);
}

export function permit2Lockdown(token: Token, spender: Address): Call {
  return callTo(PERMIT2, compiled("Permit2Events"), "lockdown", [[[token.address, spender]]]);
}

/** An emitter of ERC-721's two approval events. */
export function deployCollection(chain: ChainClient, address: Address): Promise<void> {
  return placeContracts(chain, [{ address, artifact: compiled("CollectionEvents") }]);
}

export function approveForAll(collection: Address, operator: Address, approved: boolean): Call {
  const args = [operator, approved];
  return callTo(collection, compiled("CollectionEvents"), "setApprovalForAll", args);
}

export function approveOne(collection: Address, spender: Address, tokenId: bigint): Call {
  return callTo(collection, compiled("CollectionEvents"), "approve", [spender, tokenId]);
}
