import { BudgetSpentError } from "../../core/errors.ts";
import type { Runtime } from "../../core/runtime.ts";
import { MINUTE_MS } from "../../core/time.ts";
import { createD1HistoryCache } from "../../jobs/history-cache.ts";
import { publicCause } from "../../jobs/public-cause.ts";
import type { JobHandler } from "../../jobs/types.ts";
import type { ChainId } from "../../protocol/chains.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { readCounters } from "../../storage/counters.ts";
import type { Database } from "../../storage/database.ts";
import { isSwitchedOn } from "../../storage/switches.ts";
import { type GradingSources, gradeWallet } from "../grade-wallet.ts";
import { FACT_CHANGES, recordGivingUp } from "./store/due.ts";
import { createD1ContractCache, createD1FactCache } from "./store/fact-caches.ts";
import { openStoredLists } from "./store/lists.ts";
import { saveGrading } from "./store/save-grading.ts";
import { basisOf } from "./sweep-rules.ts";

/** With its back-off, about half an hour of trying. */
const MAX_ATTEMPTS = 8;
const PAUSED_WAIT_MS = 10 * MINUTE_MS;

export interface Grader extends Pick<GradingSources, "checkVerification" | "network"> {
  db: Database;
  runtime: Runtime;
  listNames: readonly string[];
  hintsFor(chainId: ChainId): GradingSources["hints"];
}

/** Grades one wallet. The caches are its checkpoint, so each turn goes on where the last stopped. */
export function createGradeHandler(grader: Grader): JobHandler {
  const { db, runtime, listNames, checkVerification, network } = grader;
  return {
    maxAttempts: MAX_ATTEMPTS,
    onGiveUp: (subject, error) => recordGivingUp(db, subject, publicCause(error), runtime.now()),
    async run({ chainId, address, reader, remember, reportProgress }) {
      if (await isSwitchedOn(db, "grading-paused")) {
        throw new BudgetSpentError("The operator has paused grading.", PAUSED_WAIT_MS);
      }
      const factChanges = (await readCounters(db, [FACT_CHANGES]))[FACT_CHANGES];
      const lists = openStoredLists(db, listNames);
      // Before any call is spent, since a list that never loaded blocks the report anyway.
      await lists.versions();

      const pinned = await remember(() => reader.read(blockHeader("finalized")));
      const sources = {
        reader,
        historyCache: createD1HistoryCache(db, runtime),
        hints: grader.hintsFor(chainId),
        factCache: createD1FactCache(db),
        contracts: createD1ContractCache(db, runtime),
        checkVerification,
        lists,
        network,
        runtime,
        onProgress: reportProgress,
      };
      const grading = await gradeWallet(sources, { chainId, wallet: address, pinned });

      const basis = basisOf(listNames.length);
      const outcome = await saveGrading(db, { grading, basis, factChanges, nowMs: runtime.now() });
      runtime.log("info", "graded", {
        chainId,
        wallet: address,
        outcome,
        reportHash: grading.envelope.reportHash,
      });
    },
  };
}
