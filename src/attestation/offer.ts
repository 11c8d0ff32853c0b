import { formatEther, formatGwei } from "viem";
import { BudgetSpentError } from "../core/errors.ts";
import type { Attester } from "./attester.ts";
import { attestCall, type Call, isRegistered } from "./eas.ts";
import { type Fees, withGasMargin } from "./fees.ts";
import { SCHEMAS, type SchemaKind } from "./schemas.ts";
import { AttesterSetupError, type Sender } from "./sender.ts";
import type { Statement } from "./statements.ts";

export const BATCH_SIZE = 20;

/** The most that Ethereum lets one transaction use (EIP-7825). */
const MAX_TRANSACTION_GAS = 2n ** 24n;

export interface Wish {
  kind: SchemaKind;
  /** Most urgent first. The offer takes as many as it can pay for. */
  statements: readonly Statement[];
  fees: Fees;
  balanceWei: bigint;
  /** What the daily budget has left, where it applies. */
  gasLeft?: bigint;
}

/** A transaction that is ready to sign. */
export interface Offer {
  kind: SchemaKind;
  statements: readonly Statement[];
  call: Call;
  gas: bigint;
  fees: Fees;
}

/** The largest batch that fits every limit. Throws, naming the limit, when not even one fits. */
export async function makeOffer(attester: Attester, sender: Sender, wish: Wish): Promise<Offer> {
  const { kind, fees } = wish;
  if (kind === "report" && fees.maxFeePerGas > attester.limits.maxFeePerGas) {
    throw new BudgetSpentError(
      `Reports wait for cheaper gas: they would have to offer ${formatGwei(fees.maxFeePerGas)} gwei.`,
    );
  }
  if (!(await isRegistered(attester.reader, SCHEMAS[kind]))) {
    throw new AttesterSetupError(
      `The ${kind} schema is not registered. Run "trackrecord register-schemas".`,
    );
  }

  const limit = tightestLimit(attester, wish);
  for (let count = Math.min(BATCH_SIZE, wish.statements.length); count > 0 && limit.gas > 0n; ) {
    const statements = wish.statements.slice(0, count);
    const call = attestCall(kind, statements);
    const gas = withGasMargin(await sender.estimateGas(attester.signer.address, call));
    if (gas <= limit.gas) return { kind, statements, call, gas, fees };
    count = Number((BigInt(count) * limit.gas) / gas);
  }
  throw limit.error;
}

function tightestLimit({ limits, signer }: Attester, { kind, fees, balanceWei, gasLeft }: Wish) {
  const spendableWei = kind === "head" ? balanceWei : balanceWei - limits.reserveWei;
  const affordableGas = spendableWei / (fees.maxFeePerGas || 1n);
  const capped = (gas: bigint) => (gas < MAX_TRANSACTION_GAS ? gas : MAX_TRANSACTION_GAS);
  if (gasLeft !== undefined && gasLeft < affordableGas) {
    const error = new BudgetSpentError("Today's gas budget is spent. Reports go on at 00:00 UTC.");
    return { gas: capped(gasLeft), error };
  }
  const shortfall =
    kind === "head"
      ? "too little to attest a season's head"
      : `and reports leave ${formatEther(limits.reserveWei)} for seasons' heads`;
  const detail = `${signer.address} holds ${formatEther(balanceWei)} Sepolia ETH, ${shortfall}. Fund it.`;
  return { gas: capped(affordableGas), error: new AttesterSetupError(detail) };
}
