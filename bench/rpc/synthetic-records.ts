// Transactions and receipts with the fields and sizes of Base's own.
import { pad, toEventSelector } from "viem/utils";
import { sha256Hex } from "../../src/core/hash.ts";
import type { Address } from "../../src/protocol/address.ts";
import { toQuantity } from "../../src/rpc/requests.ts";

export type Fields = Record<string, unknown>;

const TRANSFER = toEventSelector("Transfer(address,address,uint256)");
const CALLDATA_BYTES = 480;
const LOGS_A_RECEIPT = 4;
const PRICE_WEI = "0x5b8d80";

const word = (label: string) => sha256Hex(label);
const account = (label: string) => word(label).slice(0, 42) as Address;

export function transactionFields(index: number): Fields {
  return {
    type: "0x2",
    chainId: "0x2105",
    to: account(`contract ${index % 7}`),
    value: toQuantity(index % 3),
    input: `0xa9059cb${index % 4}${"5a".repeat(CALLDATA_BYTES)}`,
    gas: "0x493e0",
    gasPrice: PRICE_WEI,
    maxFeePerGas: "0x989680",
    maxPriorityFeePerGas: "0xf4240",
    accessList: [],
    r: word("r"),
    s: word("s"),
    v: "0x1",
    yParity: "0x1",
  };
}

export function receiptFields(index: number, wallet: Address, onEachLog: Fields): Fields {
  const hasFailed = index % 20 === 7;
  const logs = Array.from({ length: hasFailed ? 0 : LOGS_A_RECEIPT }, (_, position) => ({
    address: account(`token ${position}`),
    topics: [TRANSFER, pad(position === 0 ? wallet : account("pool")), pad(account("router"))],
    data: pad(toQuantity(index + 1)),
    logIndex: toQuantity(position),
    blockHash: word("block"),
    transactionHash: word("transaction"),
    removed: false,
    ...onEachLog,
  }));
  return {
    type: "0x2",
    status: hasFailed ? "0x0" : "0x1",
    gasUsed: toQuantity(100_000 + index),
    effectiveGasPrice: PRICE_WEI,
    l1Fee: "0x3b9aca00",
    l1FeeScalar: "0.684",
    logsBloom: `0x${"00".repeat(256)}`,
    logs,
  };
}

/** Strangers' transactions that come to about this many bytes of JSON. */
export function fillerOf(bytes: number): Fields[] {
  const stranger = (index: number): Fields => ({
    ...transactionFields(index),
    hash: word(`stranger's transaction ${index}`),
    from: account(`stranger ${index}`),
    nonce: toQuantity(index),
    blockHash: word("block"),
    blockNumber: "0x3b8260",
    transactionIndex: toQuantity(index),
  });
  const length = Math.round(bytes / JSON.stringify(stranger(0)).length);
  return Array.from({ length }, (_, index) => stranger(index));
}
