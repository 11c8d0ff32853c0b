import { defined } from "../../../../core/errors.ts";
import { sumBigInts } from "../../../../core/integer-math.ts";
import * as exact from "../../../../core/ratio.ts";
import { counted } from "../../../../core/text.ts";
import type { SentTransaction } from "../../../../history/sent-transaction.ts";
import type { Checks, Finding } from "../../../../protocol/report-checks.ts";
import { GAS } from "../constants.ts";
import { evidenceOf, inChainOrder } from "./evidence.ts";
import type { Facts } from "./facts.ts";
import { sample } from "./sample.ts";

const feeWei = (transaction: SentTransaction) =>
  BigInt(transaction.gasUsed) * BigInt(transaction.effectiveGasPriceWei);

const paysFee = (transaction: SentTransaction) =>
  !transaction.isDeposit && feeWei(transaction) > 0n;

/** The transactions whose price is compared with their block's. */
export function pricesToCompare(transactions: readonly SentTransaction[]): SentTransaction[] {
  return sample(transactions.filter(paysFee));
}

const NO_FEES: Checks["gas"] = {
  score: null,
  reason: "No transaction paid a fee.",
  feesWei: "0",
  failedFeesWei: "0",
  failedFeeShareBps: null,
  payingCount: 0,
  sampledCount: 0,
  medianPriceRatioBps: null,
  findings: [],
};

export function checkGas(transactions: readonly SentTransaction[], facts: Facts): Checks["gas"] {
  const paying = transactions.filter(paysFee);
  if (paying.length === 0) return NO_FEES;

  const failed = paying.filter((transaction) => !transaction.succeeded);
  const fees = sumBigInts(paying.map(feeWei));
  const failedFees = sumBigInts(failed.map(feeWei));
  const failedShare = exact.ratio(failedFees, fees);
  const sampled = pricesToCompare(transactions);
  const medianRatio = exact.median(sampled.map((transaction) => priceRatio(transaction, facts)));

  const wastePart = exact.pointsAfter(exact.times(failedShare, GAS.failedFeeSharePenalty));
  const pricePart = exact.fallingPoints(medianRatio, GAS.fullScoreRatioBps, GAS.zeroScoreRatioBps);
  const waste = failed.length === 0 ? "none" : exact.asPercent(failedShare);
  return {
    score: exact.round(exact.mean(wastePart, pricePart)),
    reason: `It typically paid ${exact.asMultiple(medianRatio)} its block's median gas price, and ${waste} of its fees went on failures.`,
    feesWei: String(fees),
    failedFeesWei: String(failedFees),
    failedFeeShareBps: exact.toBps(failedShare),
    payingCount: paying.length,
    sampledCount: sampled.length,
    medianPriceRatioBps: exact.toBps(medianRatio),
    findings: inChainOrder([
      ...wasteFinding(failed, failedFees),
      ...sampled.flatMap((transaction) => priceFinding(transaction, facts)),
    ]),
  };
}

function priceRatio(transaction: SentTransaction, facts: Facts): exact.Ratio {
  const blockMedian = defined(facts.blockMedianPricesWei.get(transaction.hash), "a block's median");
  return exact.divide(exact.ratio(BigInt(transaction.effectiveGasPriceWei)), blockMedian);
}

function wasteFinding(failed: readonly SentTransaction[], fees: bigint): Finding<"gas">[] {
  if (failed.length === 0) return [];
  const summary = `Fees were paid for ${counted(failed.length, "failed transaction")}.`;
  return [{ kind: "fees-on-failures", summary, feesWei: String(fees), ...evidenceOf(failed) }];
}

function priceFinding(transaction: SentTransaction, facts: Facts): Finding<"gas">[] {
  const paid = priceRatio(transaction, facts);
  if (exact.atLeast(exact.fromBps(GAS.fullScoreRatioBps), paid)) return [];
  return [
    {
      kind: "high-gas-price",
      summary: `Paid ${exact.asMultiple(paid)} its block's median gas price.`,
      priceWei: transaction.effectiveGasPriceWei,
      priceRatioBps: exact.toBps(paid),
      ...evidenceOf([transaction]),
    },
  ];
}
