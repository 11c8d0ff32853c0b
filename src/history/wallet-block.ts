import type { SignedAuthorization } from "viem";
import { recoverAuthorizationAddress } from "viem/utils";
import { isRecord } from "../core/is-record.ts";
import { type Address, lowerAddress } from "../protocol/address.ts";
import type { BlockRef, RpcRequest } from "../rpc/reader.ts";
import {
  parseBigint,
  parseInteger,
  parseList,
  parseRecord,
  toQuantity,
  wholeBlock,
} from "../rpc/requests.ts";
import type { Sighting } from "./knowledge.ts";
import { isSentBy, optional, parseAccount, parseSighting } from "./parse-transaction.ts";

/** EIP-7702 skips an authorization whose `s` is over half the curve's order. */
const MAX_S = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n;

/** One block in which a wallet's nonce rose from `first` to `end`. */
export interface Step {
  block: number;
  first: number;
  end: number;
}

export interface SentInBlock {
  /** As the node reports it. A deposit's may be absent or wrong. */
  nonce: number | null;
  sighting: Sighting;
}

/** All that a block holds about one wallet. */
export interface WalletBlock {
  step: Step;
  ref: BlockRef;
  transactionCount: number;
  sent: SentInBlock[];
  /** Anyone's, for this chain and a nonce of the step. Signers are recovered only when needed. */
  authorizations: SignedAuthorization[];
}

export function walletBlock(chainId: number, wallet: Address, step: Step): RpcRequest<WalletBlock> {
  return wholeBlock(step.block, (block, ref) => {
    const transactions = parseList(block.transactions).map(parseRecord);
    return {
      step,
      ref,
      transactionCount: transactions.length,
      sent: transactions.flatMap((transaction, position) =>
        isSentBy(transaction, wallet) ? [parseSent(transaction, position)] : [],
      ),
      authorizations: transactions
        .flatMap(({ authorizationList }) => optional(authorizationList, parseList) ?? [])
        .flatMap((entry) => parseAuthorization(entry) ?? [])
        .filter((entry) => entry.chainId === 0 || entry.chainId === chainId)
        .filter((entry) => entry.nonce >= step.first && entry.nonce < step.end),
    };
  });
}

function parseSent(transaction: Record<string, unknown>, position: number): SentInBlock {
  const index = optional(transaction.transactionIndex, parseInteger) ?? position;
  const sighting = parseSighting(transaction, index);
  const { nonce } = transaction;
  return {
    sighting,
    nonce: sighting.isDeposit ? optional(nonce, parseInteger) : parseInteger(nonce),
  };
}

/** A stranger can put any numbers in a list, so one that is invalid must not spoil the block. */
function parseAuthorization(entry: unknown): SignedAuthorization | null {
  if (!isRecord(entry)) return null;
  try {
    const yParity = parseInteger(entry.yParity ?? entry.v);
    const s = parseBigint(entry.s);
    if (yParity > 1 || s > MAX_S) return null;
    return {
      chainId: parseInteger(entry.chainId),
      address: parseAccount(entry.address),
      nonce: parseInteger(entry.nonce),
      r: toQuantity(parseBigint(entry.r)),
      s: toQuantity(s),
      yParity,
    };
  } catch {
    return null;
  }
}

export async function isSignedBy(
  authorization: SignedAuthorization,
  wallet: Address,
): Promise<boolean> {
  try {
    return lowerAddress(await recoverAuthorizationAddress({ authorization })) === wallet;
  } catch {
    return false;
  }
}

export function transactionCountOf(block: number): RpcRequest<number> {
  return {
    method: "eth_getBlockByNumber",
    params: [toQuantity(block), false],
    parse: (result) => parseList(parseRecord(result).transactions).length,
  };
}
