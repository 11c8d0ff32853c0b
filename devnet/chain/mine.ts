import type { RpcTransactionReceipt, SignedAuthorization } from "viem";
import { formatTransactionRequest } from "viem/utils";
import { defined } from "../../src/core/errors.ts";
import type { Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { type ChainClient, readHead } from "./client.ts";

export interface Call {
  to: Address;
  data?: Hex;
  value?: bigint;
}

export interface Transaction extends Partial<Call> {
  from: Address;
  gas?: bigint;
  /** Exactly what it pays for each unit of gas, whatever the base fee. */
  gasPriceWei?: bigint;
  authorizationList?: SignedAuthorization[];
  /** It is meant to revert. Any other outcome than the one meant is an error. */
  fails?: boolean;
}

export interface MinedBlock {
  number: number;
  seconds: number;
  /** In the order of the transactions given. */
  receipts: RpcTransactionReceipt[];
}

export const USUAL_GAS_PRICE_WEI = 10_000_000n;
const DEFAULT_GAS = 10_000_000n;
const BLOCK_SECONDS = 2;

/** One block of these transactions, in this order, at `atSeconds` or 2 s after the last. */
export async function mineBlock(
  chain: ChainClient,
  transactions: readonly Transaction[] = [],
  atSeconds?: number,
): Promise<MinedBlock> {
  const hashes: Hex[] = [];
  // One at a time, since anvil runs the entries of a batch in no fixed order.
  for (const transaction of transactions) hashes.push(await submit(chain, transaction));

  const seconds = atSeconds ?? (await readHead(chain)).seconds + BLOCK_SECONDS;
  await chain.rpc("evm_mine", [seconds]);
  const number = await chain.rpc("eth_blockNumber");
  const mined = await chain.rpc<RpcTransactionReceipt[]>("eth_getBlockReceipts", [number]);
  const receipts = transactions.map((transaction, index) => {
    const receipt = mined.find(({ transactionHash }) => transactionHash === hashes[index]);
    return checkOutcome(transaction, receipt);
  });
  return { number: Number(number), seconds, receipts };
}

/** One transaction in a block of its own. */
export async function send(
  chain: ChainClient,
  transaction: Transaction,
  atSeconds?: number,
): Promise<RpcTransactionReceipt> {
  const { receipts } = await mineBlock(chain, [transaction], atSeconds);
  return defined(receipts[0]);
}

export function sentBy(from: Address, calls: readonly Call[]): Transaction[] {
  return calls.map((call) => ({ from, ...call }));
}

function submit(chain: ChainClient, transaction: Transaction): Promise<Hex> {
  const { gas = DEFAULT_GAS, gasPriceWei = USUAL_GAS_PRICE_WEI, fails: _, ...rest } = transaction;
  const fees = { maxFeePerGas: gasPriceWei, maxPriorityFeePerGas: gasPriceWei };
  return chain.rpc("eth_sendTransaction", [formatTransactionRequest({ ...rest, ...fees, gas })]);
}

function checkOutcome(
  { from, to, data = "0x", fails = false }: Transaction,
  receipt: RpcTransactionReceipt | undefined,
): RpcTransactionReceipt {
  const what = `The transaction from ${from} to ${to} with selector ${data.slice(0, 10)}`;
  if (receipt === undefined) throw new Error(`${what} was left out of its block`);
  const failed = receipt.status !== "0x1";
  if (failed !== fails) throw new Error(`${what} ${failed ? "reverted" : "was meant to revert"}`);
  return receipt;
}
