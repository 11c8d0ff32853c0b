import { registerSchemas } from "../../src/attestation/register-schemas.ts";
import { systemRuntime } from "../../src/core/runtime.ts";
import type { Address } from "../../src/protocol/address.ts";
import { BASE, type ChainId, ETHEREUM } from "../../src/protocol/chains.ts";
import { addressOf, ETHER, fund, keyOf } from "../chain/accounts.ts";
import type { ChainClient } from "../chain/client.ts";
import { deployEas, deployMulticall3 } from "../contracts/infrastructure.ts";
import { setUp } from "../contracts/place.ts";
import { createPools, deployPancakeV3, deployUniswapV3, type Pool } from "../contracts/pools.ts";
import { deployAcp, deployIdentityRegistry } from "../contracts/registries.ts";
import { deployServices, deploySmartAccounts } from "../contracts/services.ts";
import { deployUniswapV2 } from "../contracts/swaps.ts";
import {
  deployCollection,
  deployPermit2,
  deployTokens,
  mint,
  units,
  usdcOn,
  wethOn,
} from "../contracts/tokens.ts";
import { ACP_ACCOUNTS, acpCalls, registrationCalls } from "./agents.ts";
import { CAST } from "./cast.ts";
import { INSTRUMENTS, WETH_INSTRUMENT } from "./instruments.ts";
import {
  COLLECTION,
  DELEGATE_CODE,
  UNVERIFIED_SERVICES,
  USDC,
  VERIFIED_SERVICES,
  WETH,
} from "./landmarks.ts";
import { MARKET_KEEPER, openMarket } from "./market.ts";

/** What every sender in a script starts with, in whole tokens. */
const STARTING_FUNDS = { ether: 10, usdc: 500_000, weth: 50 };

export const ATTESTER_LABEL = "attester";

/** The WETH/USDC pair of the venues that the market does not move. */
const STILL_PAIR = { price: WETH_INSTRUMENT.priceUsd, quoteReserve: 10_000_000 };

/** Returns the market's pools, opened at the prices of `day`. */
export async function setUpBase(
  chain: ChainClient,
  senders: Address[],
  day: number,
): Promise<Pool[]> {
  await deployTokens(chain, [USDC, ...INSTRUMENTS]);
  await setUpEitherChain(chain, BASE, senders);
  await fund(chain, [MARKET_KEEPER]);
  await deployPancakeV3(chain);
  await deployUniswapV2(chain, [{ ...STILL_PAIR, token: WETH, quote: USDC }]);
  await deployPermit2(chain);
  await deployCollection(chain, COLLECTION);
  await deploySmartAccounts(chain, [CAST.contractWallet.wallet, DELEGATE_CODE, ...ACP_ACCOUNTS]);
  await deployAcp(chain);
  await setUp(chain, acpCalls());
  return openMarket(chain, day);
}

export async function setUpEthereum(chain: ChainClient, senders: Address[]): Promise<void> {
  const [token, quote] = [wethOn(ETHEREUM), usdcOn(ETHEREUM)];
  await deployTokens(chain, [token, quote]);
  await setUpEitherChain(chain, ETHEREUM, senders);
  await createPools(chain, [{ ...STILL_PAIR, protocol: "uniswap-v3", fee: 500, token, quote }]);
}

export async function setUpSepolia(chain: ChainClient): Promise<void> {
  await fund(chain, [addressOf(ATTESTER_LABEL)]);
  await deployEas(chain);
  await registerSchemas({ urls: [chain.url], key: keyOf(ATTESTER_LABEL), runtime: systemRuntime });
}

async function setUpEitherChain(chain: ChainClient, chainId: ChainId, senders: Address[]) {
  await fund(chain, senders, BigInt(STARTING_FUNDS.ether) * ETHER);
  await deployMulticall3(chain);
  await deployUniswapV3(chain);
  await deployServices(chain, Object.values({ ...VERIFIED_SERVICES, ...UNVERIFIED_SERVICES }));
  await deployIdentityRegistry(chain);

  const [usdc, weth] = [usdcOn(chainId), wethOn(chainId)];
  const mints = senders.flatMap((sender) => [
    mint(usdc, sender, units(usdc, STARTING_FUNDS.usdc)),
    mint(weth, sender, units(weth, STARTING_FUNDS.weth)),
  ]);
  await setUp(chain, [...mints, ...registrationCalls(chainId)]);
}
