// Calls that a wallet can make, each with the logs that real contracts would emit for it.
import { toEventSelector, toFunctionSelector } from "viem/utils";
import type { Hex } from "../../src/core/hash.ts";
import type { Call } from "../../src/history/action.ts";
import type { Address } from "../../src/protocol/address.ts";
import { PERMIT2 } from "../../src/rpc/address-book.ts";
import { NATIVE_ETH } from "../../src/venues/assets.ts";
import type { RawLog } from "../../src/venues/swap-events.ts";
import { addressOf, afterTax, marketOf, poolOutput, USDC, WETH, worth } from "./market.ts";

export const ROUTER = addressOf("router");
export const AGGREGATOR = addressOf("aggregator");
export const SERVICE = addressOf("service");
export const LENDER = addressOf("lender");
export const FORWARDER = addressOf("forwarder");
export const LISTED = addressOf("listed");
export const UNLIMITED = 2n ** 256n - 1n;

export interface Step {
  /** Null for a payment by signature. */
  call: Call | null;
  logs: RawLog[];
  /** ETH that contracts pass on, which leaves no log. */
  passedOn?: { to: Address; wei: bigint };
  isSandwiched?: boolean;
}

type Word = Address | bigint;

const word = (value: Word) => BigInt.asUintN(256, BigInt(value)).toString(16).padStart(64, "0");
const hashes = new Map<string, Hex>();

function hashOnce(signature: string, hash: (signature: string) => Hex): Hex {
  const known = hashes.get(signature) ?? hash(signature);
  hashes.set(signature, known);
  return known;
}

export function call(to: Address, signature: string, args: Word[] = [], valueWei = 0n): Call {
  const data: Hex = `${hashOnce(signature, toFunctionSelector)}${args.map(word).join("")}`;
  return { to, valueWei: String(valueWei), data };
}

export function log(
  address: Address,
  signature: string,
  indexed: Word[],
  data: Word[] = [],
): RawLog {
  const topics = indexed.map((value): Hex => `0x${word(value)}`);
  const topic0 = hashOnce(signature, toEventSelector);
  return { address, topics: [topic0, ...topics], data: `0x${data.map(word).join("")}` };
}

export const transferLog = (token: Address, from: Address, to: Address, amount: bigint) =>
  log(token, "Transfer(address,address,uint256)", [from, to], [amount]);

export const approvalLog = (token: Address, owner: Address, spender: Address, amount: bigint) =>
  log(token, "Approval(address,address,uint256)", [owner, spender], [amount]);

export function use(contract: Address, signature = "work()"): Step {
  return { call: call(contract, signature), logs: [] };
}

export function sendEth(to: Address, wei: bigint): Step {
  return { call: { to, valueWei: String(wei), data: "0x" }, logs: [] };
}

export function pay(wallet: Address, to: Address, dollars: number, token: Address = USDC): Step {
  const amount = worth(token, dollars);
  return {
    call: call(token, "transfer(address,uint256)", [to, amount]),
    logs: [transferLog(token, wallet, to, amount)],
  };
}

/** An x402 payment. */
export function payBySignature(wallet: Address, to: Address, dollars: number): Step {
  const used = log(USDC, "AuthorizationUsed(address,bytes32)", [wallet, to]);
  return { call: null, logs: [used, transferLog(USDC, wallet, to, worth(USDC, dollars))] };
}

export function forwardEth(to: Address, wei: bigint): Step {
  return { call: call(FORWARDER, "forward(address)", [to], wei), logs: [], passedOn: { to, wei } };
}

export function approve(wallet: Address, token: Address, spender: Address, amount: bigint): Step {
  return {
    call: call(token, "approve(address,uint256)", [spender, amount]),
    logs: [approvalLog(token, wallet, spender, amount)],
  };
}

export function grantByPermit2(
  wallet: Address,
  grant: { token: Address; spender: Address; amount: bigint; expiresAt: number },
): Step {
  const { token, spender, amount } = grant;
  const terms = [amount, BigInt(grant.expiresAt)];
  const event = "Approval(address,address,address,uint160,uint48)";
  return {
    call: call(PERMIT2, "approve(address,address,uint160,uint48)", [token, spender, ...terms]),
    logs: [log(PERMIT2, event, [wallet, token, spender], terms)],
  };
}

export interface Order {
  tokenIn: Address;
  tokenOut: Address;
  dollars: number;
  router?: Address;
  /** Of the pool. The best one, by default. */
  fee?: number;
  /** How far the price moved against it within the block. */
  driftBps?: number;
  /** The router's cut of the output. */
  skimBps?: number;
  isSandwiched?: boolean;
}

const lessBps = (amount: bigint, bps: number) =>
  amount - (amount * BigInt(Math.round(bps))) / 10_000n;

export function swap(wallet: Address, order: Order): Step {
  const { tokenIn, tokenOut, router = ROUTER, driftBps = 0, skimBps = 0, isSandwiched } = order;
  const market = marketOf(tokenIn === USDC ? tokenOut : tokenIn, order.fee);
  const amountIn = worth(tokenIn, order.dollars);
  const poolIn = afterTax(tokenIn, amountIn);
  const poolOut = lessBps(poolOutput(market, tokenIn, poolIn), driftBps);
  const received = lessBps(afterTax(tokenOut, poolOut), skimBps);
  const [paysEth, getsEth] = [tokenIn === NATIVE_ETH, tokenOut === NATIVE_ETH];
  const isDirect = skimBps === 0 && !getsEth;

  const amounts = tokenIn === USDC ? [poolIn, -poolOut] : [-poolOut, poolIn];
  const event = "Swap(address,address,int256,int256,uint160,uint128,int24)";
  const delivery = getsEth
    ? log(WETH, "Withdrawal(address,uint256)", [router], [poolOut])
    : transferLog(tokenOut, router, wallet, received);
  const logs = [
    transferLog(
      getsEth ? WETH : tokenOut,
      market.id,
      isDirect ? wallet : router,
      afterTax(tokenOut, poolOut),
    ),
    transferLog(paysEth ? WETH : tokenIn, paysEth ? router : wallet, market.id, poolIn),
    ...(poolIn < amountIn ? [transferLog(tokenIn, wallet, tokenIn, amountIn - poolIn)] : []),
    log(market.id, event, [router, wallet], [...amounts, 1n, 1n, 0n]),
    ...(isDirect ? [] : [delivery]),
  ];
  const args = [tokenIn, tokenOut, amountIn];
  return {
    call: call(router, "swap(address,address,uint256)", args, paysEth ? amountIn : 0n),
    logs,
    passedOn: getsEth ? { to: wallet, wei: received } : undefined,
    isSandwiched,
  };
}

/** Swaps half, and gets a share of a pool for all of it. */
export function zap(wallet: Address, dollars: number): Step {
  const half = swap(AGGREGATOR, { tokenIn: USDC, tokenOut: WETH, dollars: dollars / 2 });
  const amount = worth(USDC, dollars);
  return {
    call: call(AGGREGATOR, "zap(uint256)", [amount]),
    logs: [
      transferLog(USDC, wallet, AGGREGATOR, amount),
      ...half.logs,
      transferLog(addressOf("pool share"), NATIVE_ETH, wallet, amount),
    ],
  };
}

/** Swaps, sends the output to another chain, and returns a little of it. */
export function swapAndBridge(wallet: Address, dollars: number): Step {
  const amount = worth(USDC, dollars);
  return {
    call: call(AGGREGATOR, "bridge(uint256)", [amount]),
    logs: [
      transferLog(USDC, wallet, AGGREGATOR, amount),
      ...swap(AGGREGATOR, { tokenIn: USDC, tokenOut: WETH, dollars }).logs,
      transferLog(WETH, AGGREGATOR, wallet, worth(WETH, dollars / 100)),
    ],
  };
}

export function lend(wallet: Address, dollars: number): Step {
  const amount = worth(USDC, dollars);
  return {
    call: call(LENDER, "supply(address,uint256)", [USDC, amount]),
    logs: [
      transferLog(USDC, wallet, LENDER, amount),
      transferLog(addressOf("lender's receipt"), NATIVE_ETH, wallet, amount),
    ],
  };
}

/** What a stranger's token can log about a wallet that never dealt with a listed address. */
export function forgedLogs(wallet: Address): RawLog[] {
  const token = addressOf("stranger's token");
  return [
    transferLog(token, wallet, LISTED, 10n ** 24n),
    approvalLog(token, wallet, LISTED, UNLIMITED),
    log(token, "ApprovalForAll(address,address,bool)", [wallet, LISTED], [1n]),
    log(token, "Approval(address,address,uint256)", [wallet, LISTED, 7n]),
    transferLog(USDC, wallet, LISTED, 0n),
    transferLog(USDC, LISTED, wallet, 1n),
  ];
}

/** A call that zeroes an ERC-20 or Permit2 allowance, with the log that its arguments lead to. */
export function revocationOf(wallet: Address, { to, data }: { to: Address; data: string }): Step {
  const addressAt = (index: number): Address => `0x${data.slice(10 + 64 * index).slice(24, 64)}`;
  const { logs } =
    to === PERMIT2
      ? grantByPermit2(wallet, {
          token: addressAt(0),
          spender: addressAt(1),
          amount: 0n,
          expiresAt: 0,
        })
      : approve(wallet, to, addressAt(0), 0n);
  return { call: { to, valueWei: "0", data: data as Hex }, logs };
}
