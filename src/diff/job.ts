import { blockHeader } from "../chain/rpc/requests.ts";
import { BudgetSpentError, UnavailableError } from "../core/errors.ts";
import type { Runtime } from "../core/runtime.ts";
import { MINUTE_MS } from "../core/time.ts";
import type { Database } from "../db/database.ts";
import { createD1HistoryCache } from "../jobs/history-cache.ts";
import type { JobHandler, JobTurn } from "../jobs/types.ts";
import { failureOf, isRecent } from "./describe-check.ts";
import { readSnapshot } from "./read-snapshot.ts";
import { findLastCheck, loadCodeReads, saveCodeReads, saveFailure, saveReading } from "./store.ts";

/** A person is waiting, and can ask again. The next check goes on from the cache. */
const MAX_ATTEMPTS = 2;
const LONGEST_WAIT_MS = 5 * MINUTE_MS;

export function createDiffJob(db: Database, runtime: Runtime): JobHandler {
  return {
    maxAttempts: MAX_ATTEMPTS,
    async run(turn) {
      try {
        await check(db, runtime, turn);
      } catch (error) {
        const isLongWait =
          error instanceof BudgetSpentError && error.retryAfterMs > LONGEST_WAIT_MS;
        throw isLongWait ? new UnavailableError("rpc:base", error.message) : error;
      }
    },
    onGiveUp({ address }, error) {
      return saveFailure(db, { address, outcome: failureOf(error), checkedAt: runtime.now() });
    },
  };
}

async function check(db: Database, runtime: Runtime, turn: JobTurn): Promise<void> {
  const { address, reader } = turn;
  // A request may open this job just as another ends, and both must see that one's result.
  const last = await findLastCheck(db, address);
  if (last && isRecent(last, runtime.now())) return;

  const pinned = await turn.remember(() => reader.read(blockHeader("finalized")));
  const key = { address, jobId: turn.id };
  const hasCode = await loadCodeReads(db, key);
  const sources = {
    reader,
    cache: createD1HistoryCache(db, runtime),
    onProgress: turn.reportProgress,
  };
  try {
    const snapshot = await readSnapshot(sources, address, pinned, hasCode);
    await saveReading(db, key, snapshot, runtime.now());
  } catch (error) {
    // A thousand recipients can take several turns on a slow endpoint.
    if (hasCode.size > 0) await saveCodeReads(db, key, hasCode);
    throw error;
  }
}
