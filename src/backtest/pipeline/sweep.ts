import { DAY_MS, MINUTE_MS } from "../../core/time.ts";
import { findChangedWallets } from "../../history/changed-wallets.ts";
import { queueBacklog } from "../../jobs/request-job.ts";
import type { CronTask, JobQueues } from "../../jobs/types.ts";
import { CHAINS, type ChainId } from "../../protocol/chains.ts";
import type { BlockRef, ChainReader, OpenReader } from "../../rpc/reader.ts";
import { blockHeader } from "../../rpc/requests.ts";
import { readCounters } from "../../storage/counters.ts";
import { commit } from "../../storage/database.ts";
import { readStorage } from "../../storage/storage.ts";
import { isSwitchedOn } from "../../storage/switches.ts";
import { findDueWallets, markWalletsDue, stopFollowing } from "./store/due.ts";
import { findPagesToSweep, markPageSwept, readPage } from "./store/pages.ts";
import type { WalletRow } from "./store/wallets.ts";
import { type CensusScope, followedUnder, holdsUnlessItSent } from "./sweep-rules.ts";

/** The backlog is topped up to this each minute. The rest stays in `wallets`, costing nothing. */
const MAX_BACKLOG_JOBS = 1000;

const PAGES_PER_RUN = 40;

/** Room for a whole page at one call a wallet, even on the slowest endpoints. */
const SWEEP_ALLOWANCE = { lane: "backlog", maxCalls: 1500, maxMs: 12 * MINUTE_MS } as const;
const LAST_PAGE_STARTS_BY_CALLS = 900;

export interface Sweeper {
  queues: JobQueues;
  openReader: OpenReader;
  basis: string;
  readScope(): Promise<CensusScope>;
}

/** Sends due wallets to the backlog queue. */
export function dispatchTask(
  { queues, readScope }: Sweeper,
  chainIds: readonly ChainId[],
): CronTask {
  const { db, runtime } = queues;
  return {
    name: "backlog",
    everyMs: 0,
    async run() {
      if ((await isSwitchedOn(db, "grading-paused")) || (await readStorage(db)).isNearlyFull)
        return "done";
      const room = MAX_BACKLOG_JOBS - (await readCounters(db, ["jobs:backlog"]))["jobs:backlog"];
      if (room <= 0) return "done";

      const scope = await readScope();
      const isFollowed = followedUnder(scope, runtime.now());
      const due = await findDueWallets(db, chainIds, scope, room, runtime.now());
      const dropped = due.filter((wallet) => !isFollowed(wallet));
      if (dropped.length > 0) await stopFollowing(db, idsOf(dropped));
      const subjects = due
        .filter(isFollowed)
        .map(({ chainId, address }) => ({ kind: "grade" as const, chainId, address }));
      await queueBacklog(queues, subjects);
      return "done";
    },
  };
}

/** Looks at every followed wallet once a day, and marks as due those whose report may have changed. */
export function sweepTask(sweeper: Sweeper, chainId: ChainId): CronTask {
  const { db, runtime } = sweeper.queues;
  return {
    name: `sweep:${CHAINS[chainId].name}`,
    everyMs: 0,
    async run() {
      const startedAt = runtime.now();
      const pages = await findPagesToSweep(db, chainId, startedAt - DAY_MS);
      if (pages.length === 0 || (await isSwitchedOn(db, "grading-paused"))) return "done";

      const reader = sweeper.openReader(chainId, SWEEP_ALLOWANCE);
      const pinned = await reader.read(blockHeader("finalized"));
      const isFollowed = followedUnder(await sweeper.readScope(), startedAt);
      for (const page of pages.slice(0, PAGES_PER_RUN)) {
        if (reader.cost().calls > LAST_PAGE_STARTS_BY_CALLS) break;
        const wallets = await readPage(db, chainId, page);
        const dropped = wallets.filter((wallet) => wallet.isSwept && !isFollowed(wallet));
        const changed = await findChanged(
          reader,
          pinned,
          wallets.filter(isFollowed),
          sweeper.basis,
        );
        await commit(db, [
          stopFollowing(db, idsOf(dropped)),
          markWalletsDue(db, idsOf(changed), startedAt),
          markPageSwept(db, { chainId, page, checkedAt: startedAt, checkedBlock: pinned.number }),
        ]);
      }
      return "done";
    },
  };
}

async function findChanged(
  reader: ChainReader,
  pinned: BlockRef,
  wallets: readonly WalletRow[],
  basis: string,
) {
  const holds = (wallet: WalletRow) => holdsUnlessItSent(wallet, basis, pinned.timestamp);
  const probed = wallets
    .filter((wallet) => holds(wallet) && (wallet.gradedBlock ?? 0) < pinned.number)
    .map(({ address, nonce }) => ({ address, nonce: nonce ?? 0 }));
  const haveSent = await findChangedWallets(reader, pinned.number, probed);
  return wallets.filter((wallet) => !holds(wallet) || haveSent.has(wallet.address));
}

function idsOf(wallets: readonly WalletRow[]): number[] {
  return wallets.map((wallet) => wallet.id);
}
