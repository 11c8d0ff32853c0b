/** In wei for each unit of gas. */
export interface Fees {
  maxFeePerGas: bigint;
  maxPriorityFeePerGas: bigint;
}

/** On a chain that has halted, every offer looks too low. This ends the bidding. */
const MOST_TIMES_MARKET = 8n;

/** Twice the base fee outlasts five full blocks in a row. Only the actual fee is paid. */
export function marketFees(baseFeePerGas: bigint, tipPerGas: bigint): Fees {
  return { maxFeePerGas: 2n * baseFeePerGas + tipPerGas, maxPriorityFeePerGas: tipPerGas };
}

/** Nodes accept a replacement only if both of its fees are at least a tenth higher. */
export function outbid(earlier: Fees, market: Fees): Fees {
  const raise = (name: keyof Fees) => {
    const raised = earlier[name] + earlier[name] / 4n + 1n;
    return raised > market[name] ? raised : market[name];
  };
  return {
    maxFeePerGas: raise("maxFeePerGas"),
    maxPriorityFeePerGas: raise("maxPriorityFeePerGas"),
  };
}

export function isFarOverMarket(fees: Fees, market: Fees): boolean {
  return fees.maxFeePerGas > MOST_TIMES_MARKET * market.maxFeePerGas;
}

/** An estimate holds for one state of the chain, and the transaction runs in a later one. */
export function withGasMargin(estimate: bigint): bigint {
  return estimate + estimate / 10n;
}
