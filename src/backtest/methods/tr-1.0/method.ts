import { toSentTransaction } from "../../../history/sent-transaction.ts";
import type { Method } from "../method.ts";
import { buildReport, transactionsToScore } from "./build-report.ts";
import { counterpartiesOf } from "./checks/counterparties.ts";
import { METHOD_VERSION, WINDOW, WINDOW_SECONDS } from "./constants.ts";
import { gatherFacts } from "./facts/gather-facts.ts";

/** Released, and so frozen: test/backtest/tr-1.0-hashes.test.ts pins its hashes. */
export const TR_1_0: Method = {
  version: METHOD_VERSION,
  usesIndex: false,
  windowSeconds: WINDOW_SECONDS,

  async grade(inputs) {
    const { chainId, wallet, account, to, actions } = await inputs.readHistory({
      windowSeconds: WINDOW_SECONDS,
      maxActions: WINDOW.maxTransactions,
      isSentOnly: true,
      decode: (action) => toSentTransaction(inputs.wallet, action),
    });
    const conduct = { chainId, wallet, account, transactions: actions };
    const facts = await gatherFacts(inputs, inputs.facts, { ...conduct, to });

    const unverified = [...facts.spenderKinds].filter(([, kind]) => kind === "unverified-contract");
    return {
      report: buildReport(conduct, { ...facts, hasLists: inputs.hasLists }),
      touched: counterpartiesOf(transactionsToScore(conduct)),
      unverified: unverified.map(([address]) => address),
    };
  },
};
