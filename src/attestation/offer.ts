import { formatEther, formatGwei } from "viem";
import { BudgetSpentError, describeError, UnavailableError } from "../core/errors.ts";
import type { Attester } from "./attester.ts";
import { type Call, callFor, isRegistered } from "./eas.ts";
import { type Fees, withGasMargin } from "./fees.ts";
import { SCHEMAS, type StatementKind, schemaKindOf } from "./schemas.ts";
import { AttesterSetupError, type Sender } from "./sender.ts";
import type { Statement } from "./statements.ts";

export const BATCH_SIZE = 20;

/** The most that Ethereum lets one transaction use (EIP-7825). */
const MAX_TRANSACTION_GAS = 2n ** 24n;

/** How geth, reth and others answer an estimate that passes their cap. */
const OVER_ESTIMATE_CAP = /gas required exceeds|out of gas|gas (cap|limit)/i;

export interface OfferRequest {
  kind: StatementKind;
  /** Most urgent first. The offer takes as many as it can pay for. */
  statements: readonly Statement[];
  fees: Fees;
  balanceWei: bigint;
  /** What the daily budget has left, where it applies. */
  gasLeft?: bigint;
}

/** A transaction that is ready to sign. */
export interface Offer {
  kind: StatementKind;
  statements: readonly Statement[];
  call: Call;
  gas: bigint;
  fees: Fees;
}

/** The largest batch that fits every limit. Throws, naming the limit, when not even one fits. */
export async function makeOffer(
  attester: Attester,
  sender: Sender,
  request: OfferRequest,
): Promise<Offer> {
  const { kind, fees } = request;
  if (kind !== "head" && fees.maxFeePerGas > attester.limits.maxFeePerGas) {
    throw new BudgetSpentError(
      `Reports wait for cheaper gas: they would have to offer ${formatGwei(fees.maxFeePerGas)} gwei.`,
    );
  }
  const schemaKind = schemaKindOf(kind);
  if (!(await isRegistered(attester.reader, SCHEMAS[schemaKind]))) {
    throw new AttesterSetupError(
      `The ${schemaKind} schema is not registered. Run "trackrecord register-schemas".`,
    );
  }
  const limit = tightestLimit(attester, request);
  if (limit.gas <= 0n) throw limit.error;

  async function offerFirst(count: number): Promise<Offer> {
    const statements = request.statements.slice(0, count);
    const call = callFor(kind, statements);
    const gas = withGasMargin(await sender.estimateGas(attester.signer.address, call));
    return { kind, statements, call, gas, fees };
  }

  // One statement is estimated first, since an endpoint refuses to estimate more than its cap.
  const single = await offerFirst(1).catch((error: unknown) => {
    if (!OVER_ESTIMATE_CAP.test(describeError(error))) throw error;
    throw new AttesterSetupError(
      `One ${kind} needs more gas than the endpoints will estimate. Add one with a higher cap to SEPOLIA_RPC_URLS. ${describeError(error)}`,
    );
  });
  if (single.gas > limit.gas) throw limit.error;

  let count = Math.min(BATCH_SIZE, request.statements.length, Number(limit.gas / single.gas));
  while (count > 1) {
    try {
      const offer = await offerFirst(count);
      if (offer.gas <= limit.gas) return offer;
      count = Number((BigInt(count) * limit.gas) / offer.gas);
    } catch (error) {
      // Providers word their caps in many ways, so any refusal leads to a smaller batch.
      if (!(error instanceof UnavailableError)) throw error;
      count = Math.floor(count / 2);
    }
  }
  return single;
}

function tightestLimit(
  { limits, signer }: Attester,
  { kind, fees, balanceWei, gasLeft }: OfferRequest,
) {
  const spendableWei = kind === "head" ? balanceWei : balanceWei - limits.reserveWei;
  const affordableGas = spendableWei / (fees.maxFeePerGas || 1n);
  if (gasLeft !== undefined && gasLeft < affordableGas && gasLeft < MAX_TRANSACTION_GAS) {
    const detail =
      "Today's gas budget is spent, or held for wallets that people ask for. Single attestations go on later, and the daily root covers every report.";
    return { gas: gasLeft, error: new BudgetSpentError(detail) };
  }
  if (MAX_TRANSACTION_GAS < affordableGas) {
    const error = new AttesterSetupError(`One ${kind} needs more gas than a transaction may use.`);
    return { gas: MAX_TRANSACTION_GAS, error };
  }
  const shortfall =
    kind === "head"
      ? "too little to attest a season's head"
      : `and reports leave ${formatEther(limits.reserveWei)} for seasons' heads`;
  const detail = `${signer.address} holds ${formatEther(balanceWei)} Sepolia ETH, ${shortfall}. Fund it.`;
  return { gas: affordableGas, error: new AttesterSetupError(detail) };
}
