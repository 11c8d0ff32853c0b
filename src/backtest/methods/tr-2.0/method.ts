import { defined } from "../../../core/errors.ts";
import { ascending } from "../../../core/integer-math.ts";
import { findChain } from "../../../protocol/chains.ts";
import type { Method, MethodResult } from "../method.ts";
import { type Assessment, assess } from "./assess.ts";
import { buildReport } from "./build-report.ts";
import { METHOD_VERSION, WINDOW, WINDOW_SECONDS } from "./constants.ts";
import { decodeAction } from "./decode/decode-action.ts";
import { readChain } from "./facts/read-chain.ts";

export const TR_2_0: Method = {
  version: METHOD_VERSION,
  usesIndex: true,
  windowSeconds: WINDOW_SECONDS,
  async grade(inputs) {
    const { lists, hasLists, wallet } = inputs;
    const chainId = defined(findChain(String(inputs.facts.reader.chainId)), "a graded chain");
    const history = await inputs.readHistory({
      windowSeconds: WINDOW_SECONDS,
      maxActions: WINDOW.maxActions,
      decode: (action) => decodeAction(action, { chainId, wallet }),
      findListed: async (addresses) => new Set((await lists.match(addresses)).keys()),
    });
    const chain = readChain(inputs, chainId, history.to);
    return resultOf(await assess(history, chain, { lists, hasLists }));
  },
};

export function resultOf(assessment: Assessment): MethodResult {
  const contracts = [...assessment.conduct.contracts.verification];
  const notAsked = contracts
    .map(([address]) => address)
    .filter((it) => !assessment.asked.includes(it));
  return {
    report: buildReport(assessment),
    touched: [...assessment.asked, ...notAsked].sort(ascending),
    unverified: contracts
      .flatMap(([address, verified]) => (verified ? [] : address))
      .sort(ascending),
  };
}
