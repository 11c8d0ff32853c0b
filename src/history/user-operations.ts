import { parseAbi } from "viem";
import { type Address, lowerAddress } from "../protocol/address.ts";
import type { ActionLog, Call } from "./action.ts";
import { decodeCall } from "./calls.ts";
import { ENTRY_POINTS, operationSender, TOPICS } from "./events.ts";
import type { FoundSlice } from "./evidence.ts";
import { wordAt } from "./log.ts";
import type { TransactionFields } from "./parse.ts";

const ENTRY_POINT_ABI = parseAbi([
  "struct Operation { address sender; uint256 nonce; bytes initCode; bytes callData; uint256 callGasLimit; uint256 verificationGasLimit; uint256 preVerificationGas; uint256 maxFeePerGas; uint256 maxPriorityFeePerGas; bytes paymasterAndData; bytes signature; }",
  "struct PackedOperation { address sender; uint256 nonce; bytes initCode; bytes callData; bytes32 accountGasLimits; uint256 preVerificationGas; bytes32 gasFees; bytes paymasterAndData; bytes signature; }",
  "function handleOps(Operation[] ops, address beneficiary)",
  "function handleOps(PackedOperation[] ops, address beneficiary)",
  "function handleAggregatedOps((Operation[] userOps, address aggregator, bytes signature)[] groups, address beneficiary)",
  "function handleAggregatedOps((PackedOperation[] userOps, address aggregator, bytes signature)[] groups, address beneficiary)",
]);

/**
 * The wallet's operations in a bundle, and the logs outside them. An EntryPoint logs
 * `BeforeExecution` once, and then closes each operation with a `UserOperationEvent`.
 */
export function splitUserOperations(
  wallet: Address,
  transaction: TransactionFields,
  logs: readonly ActionLog[],
): { slices: FoundSlice[]; others: ActionLog[] } {
  const slices: FoundSlice[] = [];
  const others: ActionLog[] = [];
  const lastBoundaries = new Map<Address, number>();
  let bundle: ReturnType<typeof operationsIn> | undefined;

  for (const log of logs) {
    others.push(log);
    if (!ENTRY_POINTS.includes(log.address)) continue;
    const sender = operationSender(log);

    if (sender === wallet) {
      const boundary = lastBoundaries.get(log.address) ?? -1;
      const own = others.splice(others.findIndex(({ position }) => position > boundary));
      bundle ??= operationsIn(transaction);
      // A contract may wrap the bundle, or an operation may hold another. Their calls are unknown.
      const signed = log.address === transaction.to ? bundle : [];
      const operation = signed.find(
        (each) => lowerAddress(each.sender) === wallet && each.nonce === wordAt(log, 0),
      );
      const call = operation ? { to: wallet, valueWei: "0", data: operation.callData } : null;
      slices.push(sliceOf(log, call, own));
    }
    if (sender !== undefined || log.topics[0] === TOPICS.beforeExecution) {
      lastBoundaries.set(log.address, log.position);
    }
  }
  return { slices, others };
}

function sliceOf(event: ActionLog, call: Call | null, logs: ActionLog[]): FoundSlice {
  const isSponsored = BigInt(event.topics[3] ?? 0) !== 0n;
  return {
    position: event.position,
    succeeded: wordAt(event, 1) !== 0n,
    call,
    gasUsed: Number(wordAt(event, 3)),
    fee: isSponsored ? null : { wei: String(wordAt(event, 2)), priceWei: null, l1FeeWei: null },
    logs,
  };
}

type Operation = { sender: string; nonce: bigint; callData: Call["data"] };

function operationsIn({ input }: TransactionFields): readonly Operation[] {
  const decoded = decodeCall(ENTRY_POINT_ABI, input);
  if (decoded === undefined) return [];
  if (decoded.functionName === "handleOps") return decoded.args[0];
  return decoded.args[0].flatMap((group): readonly Operation[] => group.userOps);
}
