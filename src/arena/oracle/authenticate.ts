import { erc20Abi, parseAbi } from "viem";
import { type Address, lowerAddress } from "../../protocol/address.ts";
import type { AdmissionRefusal, Candidate, Protocol } from "../../protocol/arena/universe.ts";
import { BASE } from "../../protocol/chains.ts";
import { CONTRACTS, PANCAKE_V3_FACTORY, SLIPSTREAM_FACTORIES } from "../../rpc/address-book.ts";
import { type ContractCall, contractCall } from "../../rpc/contract-call.ts";
import type { ChainReader } from "../../rpc/reader.ts";
import { askContracts } from "./pool-calls.ts";
import { type Hop, hopsOf } from "./quote.ts";

const POOL_ABI = parseAbi([
  "function fee() view returns (uint24)",
  "function tickSpacing() view returns (int24)",
]);
const BY_FEE = parseAbi(["function getPool(address, address, uint24) view returns (address)"]);
const BY_SPACING = parseAbi(["function getPool(address, address, int24) view returns (address)"]);

/** A factory knows a pool by its two tokens and one more key. */
const PROTOCOLS = {
  "uniswap-v3": { factories: [CONTRACTS[BASE].uniswapV3Factory], key: "fee", abi: BY_FEE },
  "pancakeswap-v3": { factories: [PANCAKE_V3_FACTORY], key: "fee", abi: BY_FEE },
  slipstream: { factories: SLIPSTREAM_FACTORIES, key: "tickSpacing", abi: BY_SPACING },
} as const satisfies Record<Protocol, unknown>;

type Claim = Hop & { instrumentId: string; protocol: Protocol };

/** Why each candidate is not what its file says, where the chain disagrees. */
export async function authenticate(
  reader: ChainReader,
  candidates: readonly Candidate[],
  block: number,
): Promise<AdmissionRefusal[]> {
  const [tokens, pools] = await Promise.all([
    refuseTokens(reader, candidates, block),
    refusePools(reader, candidates, block),
  ]);
  return [...tokens, ...pools];
}

async function refuseTokens(reader: ChainReader, candidates: readonly Candidate[], block: number) {
  const decimalsOf = ({ token }: Candidate) =>
    contractCall({ address: token, abi: erc20Abi, functionName: "decimals" });
  const calls = new Map(candidates.map((candidate) => [candidate, decimalsOf(candidate)]));
  const answers = await askContracts(reader, calls, block);
  return [...answers].flatMap(([{ instrumentId, token, decimals }, actual]): AdmissionRefusal[] => {
    if (actual === decimals) return [];
    const detail =
      actual === null
        ? `There is no token at ${token} on Base.`
        : `The token has ${actual} decimals on chain, not ${decimals}.`;
    return [{ instrumentId, reason: "wrong-token", detail }];
  });
}

/** Any contract can answer `observe`, so only the factory's word shows that a pool is real. */
async function refusePools(reader: ChainReader, candidates: readonly Candidate[], block: number) {
  const claims = candidates.flatMap(({ instrumentId, token, paths }) =>
    paths.flatMap((path) =>
      hopsOf(token, path).map((hop): Claim => ({ ...hop, instrumentId, protocol: path.protocol })),
    ),
  );
  const keyCalls = new Map(claims.map((claim) => [claim, keyCall(claim)]));
  const lookups = new Map<{ claim: Claim }, ContractCall<string>>();
  for (const [claim, key] of await askContracts(reader, keyCalls, block)) {
    if (key === null) continue;
    for (const call of factoryCalls(claim, key)) lookups.set({ claim }, call);
  }

  const unproven = new Set(claims);
  for (const [{ claim }, pool] of await askContracts(reader, lookups, block)) {
    if (pool !== null && lowerAddress(pool) === claim.pool) unproven.delete(claim);
  }
  return [...unproven].map(
    ({ instrumentId, protocol, pool, base, quote }): AdmissionRefusal => ({
      instrumentId,
      reason: "wrong-pool",
      detail: `${pool} is not a ${protocol} pool of ${tokenName(base)} and ${tokenName(quote)}.`,
    }),
  );
}

function keyCall({ pool, protocol }: Claim): ContractCall<number> {
  return contractCall({ address: pool, abi: POOL_ABI, functionName: PROTOCOLS[protocol].key });
}

function factoryCalls({ protocol, base, quote }: Claim, key: number): ContractCall<string>[] {
  // A contract that is no pool may answer with a number that no factory's key can hold.
  if (key < 0 || key >= 2 ** 23) return [];
  const { factories, abi } = PROTOCOLS[protocol];
  return factories.map((address) =>
    contractCall({ address, abi, functionName: "getPool", args: [base, quote, key] }),
  );
}

function tokenName(token: Address): string {
  if (token === CONTRACTS[BASE].usdc) return "USDC";
  return token === CONTRACTS[BASE].weth ? "WETH" : token;
}
